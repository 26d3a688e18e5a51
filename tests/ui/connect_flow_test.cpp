#include "models/core/platform.h"
#include "models/profile/profile_file.h"
#include "models/profile/saved_profiles.h"
#include "tests/support/suite.h"
#include "tests/support/wild_shop.h"
#include "tests/ui/connect_driver.h"
#include "ui/connect/welcome_page.h"

#include <QDir>
#include <QLineEdit>
#include <QTableView>

using namespace chargeonce;
using test::WildShop;

namespace {

/// A welcome page on screen, and the shop that it has opened, if any.
struct Visit {
    Visit() {
        QObject::connect(&page, &WelcomePage::shopChosen, &page,
                         [this](const Setup& setup) { opened = setup; });
        page.resize(1366, 768);
        page.show();
    }

    QString newestAmount() {
        return drive.shown<QTableView>("sampleOrders")->model()->index(0, 4).data().toString();
    }

    WelcomePage page;
    test::ConnectDriver drive{&page};
    std::optional<Setup> opened;
};

test::ConnectAnswers answersFor(WildShop& shop) {
    return {
        .databaseUrl = shop.pastedUrl(), .key = shop.paystack().key(), .baseUrl = shop.paystack().baseUrl()};
}

Setup connected(WildShop& shop) {
    Visit visit;
    visit.drive.connectShop(answersFor(shop));
    return visit.opened.value();
}

} // namespace

class ConnectFlowTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { QDir(configFolder()).removeRecursively(); }

    void connectsAShopAndKeepsSecretsOutOfItsProfile() {
        WildShop shop("prisma");
        test::ConnectAnswers answers = answersFor(shop);
        answers.allowRepairs = true;
        answers.webhookEndpoint = QUrl("http://127.0.0.1:3000/hook");
        Visit visit;
        visit.drive.fillSources(answers);
        visit.drive.click("testDatabase");
        VERIFY_CONTAINS(visit.drive.said("databaseResult", Tone::Good), "PostgreSQL");
        QVERIFY(!visit.drive.shown<QLineEdit>("databaseUrl")
                     ->text()
                     .contains(shop.database().password().reveal()));
        QVERIFY(shop.paystack().requests().empty());

        visit.drive.continueToColumns();
        QCOMPARE(visit.drive.chosen("orders.reference"), "paymentReference");
        QCOMPARE(visit.drive.chosen("webhooks.event_id"), "eventId");
        visit.drive.continueToReview();
        VERIFY_CONTAINS(visit.drive.said("unitResult", Tone::Good), "major");
        VERIFY_CONTAINS(visit.drive.said("unmappedStatuses", Tone::Warning), "PROCESSING");
        QTRY_COMPARE(visit.newestAmount(), "₦7,500.50");
        visit.drive.choose("status.PROCESSING", "fulfilled");
        visit.drive.choose("repairStatus", "PROCESSING");
        visit.drive.finish(answers);

        QVERIFY(visit.opened);
        const Profile saved = loadProfile(visit.opened->profile.path);
        QVERIFY(saved == visit.opened->profile);
        QCOMPARE(saved.orders.fulfilled, QStringList({"PROCESSING", "PAID", "SHIPPED"}));
        QCOMPARE(saved.orders.amountUnit, AmountUnit::Major);
        QCOMPARE(saved.webhooks.endpoint, answers.webhookEndpoint);
        QVERIFY(saved.writable && !saved.workspaceUrl);
        QCOMPARE(visit.opened->credentials.databasePassword.reveal(), shop.database().password().reveal());
        QFile file(saved.path);
        QVERIFY(file.open(QFile::ReadOnly));
        const QByteArray text = file.readAll();
        QVERIFY(!text.contains(shop.database().password().reveal()) && !text.contains("sk_test"));
    }

    void theTabKeyFollowsTheScreen() {
        WildShop shop("django");
        Visit visit;
        QVERIFY(QTest::qWaitForWindowActive(&visit.page));
        const auto tabsFrom = [&](const QString& first, int count) {
            visit.drive.shown(first)->setFocus();
            QStringList names;
            while (names.size() < count) {
                QTest::keyClick(visit.page.focusWidget(), Qt::Key_Tab);
                names.append(visit.page.focusWidget()->objectName());
            }
            return names.join(' ');
        };
        visit.drive.fillSources(answersFor(shop));
        QCOMPARE(tabsFrom("databaseUrl", 9),
                 "databasePassword testDatabase paystackKey paystackBaseUrl testKey "
                 "showAdvanced hasNoKey connectCancel connectNext");
        visit.drive.continueToColumns();
        visit.drive.continueToReview();
        QCOMPARE(tabsFrom("status.true", 5),
                 "status.false newStatus addStatus repairStatus orders.amount_unit");
    }

    void showsEachSourcesProblemInItsPlace() {
        WildShop shop("laravel");
        test::ConnectAnswers answers = answersFor(shop);
        answers.databaseUrl.replace(shop.database().password().reveal(), "wrong");
        answers.key = Secret("pk_test_1");
        Visit visit;
        visit.drive.fillSources(answers);
        visit.drive.click("connectNext");
        VERIFY_CONTAINS(visit.drive.said("databaseResult", Tone::Danger), "password");
        VERIFY_CONTAINS(visit.drive.said("paystackResult", Tone::Danger), "public key");

        visit.drive.type("databaseUrl", shop.pastedUrl());
        visit.drive.type("paystackKey", shop.paystack().key().reveal() + ' ');
        visit.drive.continueToColumns();
        QCOMPARE(visit.drive.chosen("orders.table"), "payments");
        visit.drive.choose("orders.table", "paystack_events");
        QTRY_COMPARE(visit.drive.chosen("orders.reference"), "reference");
        visit.drive.click("connectNext");
        VERIFY_CONTAINS(visit.drive.said("stepProblem", Tone::Danger), "Choose a column for: Status");
        visit.drive.click("connectCancel");
        QVERIFY(savedProfiles().empty() && !visit.opened);
    }

    void makesThePersonChooseAUnitThatPaystackCannotSettle() {
        WildShop shop("django");
        shop.database().connection().execute("UPDATE payments_payment SET ref = 'x' || ref");
        Visit visit;
        visit.drive.fillSources(answersFor(shop));
        visit.drive.continueToColumns();
        visit.drive.continueToReview();
        VERIFY_CONTAINS(visit.drive.said("unitResult", Tone::Warning), "knows none");
        visit.drive.click("connectNext");
        VERIFY_CONTAINS(visit.drive.said("stepProblem", Tone::Danger), "unit");
        visit.drive.choose("orders.amount_unit", "minor");
        QTRY_COMPARE(visit.newestAmount(), "Unreadable");
        visit.drive.choose("orders.amount_unit", "major");
        QTRY_COMPARE(visit.newestAmount(), "₦7,500.50");

        // Going back and forth keeps the choice, unless its column changes.
        visit.drive.click("connectBack");
        visit.drive.continueToReview();
        QCOMPARE(visit.drive.chosen("orders.amount_unit"), "major");
        visit.drive.click("connectBack");
        visit.drive.choose("orders.amount", "id");
        visit.drive.continueToReview();
        QCOMPARE(visit.drive.chosen("orders.amount_unit"), "");
    }

    void asksForSecretsAtEachStartWithoutAKeychain() {
        WildShop shop("supabase");
        connected(shop);
        Visit visit;
        visit.drive.click("open.test-shop");
        visit.drive.type("unlockKey", "sk_live_1");
        visit.drive.click("unlockOpen");
        VERIFY_CONTAINS(visit.drive.said("unlockState", Tone::Danger), "is a live key");
        visit.drive.type("unlockKey", shop.paystack().key().reveal());
        visit.drive.click("unlockOpen");
        VERIFY_CONTAINS(visit.drive.said("unlockState", Tone::Danger), "password");
        visit.drive.type("unlockPassword", shop.database().password().reveal());
        visit.drive.click("unlockOpen");
        QTRY_VERIFY(visit.opened);
    }

    void opensAtOnceWithSecretsInTheEnvironment() {
        WildShop shop("django");
        const QString path = connected(shop).profile.path;
        qputenv("PAYSTACK_SECRET_KEY", shop.paystack().key().reveal());
        const auto restore = qScopeGuard([] { qunsetenv("PAYSTACK_SECRET_KEY"); });
        Visit visit;
        visit.page.openProfile(path + ".missing");
        VERIFY_CONTAINS(visit.drive.said("welcomeProblem", Tone::Danger), "no such file");
        visit.page.openProfile(path);
        QTRY_VERIFY(visit.opened);
    }

    void editsAndRemovesASavedShop() {
        WildShop shop("django");
        Profile profile = connected(shop).profile;
        profile.matching.ignoredReferences = {"pos_*"};
        profile.orders.cancelled = {"void"};
        saveProfile(profile);
        Visit visit;
        visit.drive.click("edit.test-shop");
        visit.drive.type("paystackKey", "sk_live_1");
        visit.drive.click("connectNext");
        VERIFY_CONTAINS(visit.drive.said("paystackResult", Tone::Danger), "this profile is in test mode");
        visit.drive.type("paystackKey", shop.paystack().key().reveal());
        visit.drive.continueToColumns();
        visit.drive.continueToReview();
        visit.drive.finish({.name = "Renamed"});
        profile.name = "Renamed";
        QVERIFY(loadProfile(profile.path) == profile);

        visit.drive.click("remove.test-shop");
        visit.drive.click("confirmRemoval");
        QVERIFY(savedProfiles().empty());
    }
};

CHARGEONCE_SUITE(ConnectFlowTest)
#include "connect_flow_test.moc"
