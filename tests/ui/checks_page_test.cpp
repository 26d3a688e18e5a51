#include "tests/ui/console_fixture.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>

using namespace chargeonce;

class ChecksPageTest : public test::ConsoleFixture {
    Q_OBJECT

    QComboBox* choice(const QString& name) { return m_person->shown<QComboBox>(name); }

private slots:
    void runsEveryCheckOnTheDemo() {
        m_console->openDemo();
        m_person->click("goChecks");
        EVENTUALLY(says("The order is open, and the shop has not recorded its webhook"));
        const QString first = choice("checkReference")->currentText();
        m_person->click("startCheck");
        EVENTUALLY(hasBadge("checkOutcome", "Failed"));
        QVERIFY(says("Failed. The handler accepts any amount."));
        QVERIFY(hasBadge("step_genuine", "Not checked"));

        m_person->click("saveJunit");
        auto* dialog = window().findChild<QFileDialog*>();
        const QString path = m_shop->folder.filePath("webhook.xml");
        emit dialog->fileSelected(path);
        dialog->close();
        QCOMPARE(m_person->said("checkNotice", Tone::Good).left(5), "Saved");
        QFile saved(path);
        QVERIFY(saved.open(QFile::ReadOnly));
        VERIFY_CONTAINS(QString(saved.readAll()), "<failure type=\"no_amount\"");

        m_person->click("exportSteps");
        // The second dialog starts where the first ended.
        auto* second = window().findChildren<QFileDialog*>().last();
        QCOMPARE(second->directory().absolutePath(), m_shop->folder.path());
        QFile steps(m_shop->folder.filePath("steps.csv"));
        emit second->fileSelected(steps.fileName());
        second->close();
        EVENTUALLY(says("Exported 4 rows"));
        QVERIFY(steps.open(QFile::ReadOnly));
        VERIFY_CONTAINS(QString(steps.readAll()), R"("An underpaid event leaves the order open","Failed")");

        // That order is used up, so another is offered; the second address is the gateway's.
        EVENTUALLY(choice("checkReference")->findText(first) < 0 && choice("checkReference")->count() > 0);
        choice("checkUrl")->setCurrentIndex(1);
        m_person->type("checkWait", "2s");
        m_person->click("startCheck");
        EVENTUALLY(hasBadge("checkOutcome", "Passed"));

        m_person->click("checkKind1");
        m_person->click("startCheck");
        EVENTUALLY(says("Passed, with 1 step not checked."));
        choice("checkUrl")->setCurrentIndex(1);
        m_person->click("startCheck");
        EVENTUALLY(hasBadge("step_replay", "Failed"));

        m_person->click("checkKind2");
        m_person->click("startCheck");
        EVENTUALLY(hasBadge("step_one_url", "Passed"));

        m_person->click("checkKind3");
        m_person->click("startCheck");
        EVENTUALLY(hasBadge("step_stable_references", "Failed"));
        m_person->click("checkKind0");
        EVENTUALLY(hasBadge("step_once", "Passed"));
    }

    void cancelsAndExplainsBadInput() {
        m_shop->sell("open@example.com", "open_1");
        const HttpServer idle([](const ServerRequest&) { return ServerResponse{200}; });
        window().openShop(m_shop->setup());
        m_person->click("goChecks");
        EVENTUALLY(choice("checkReference")->currentText() == u"open_1");
        m_person->click("startCheck");
        EVENTUALLY(says("There is no handler to check"));

        choice("checkUrl")->setEditText(idle.url().toString());
        enter("checkWait", "long");
        EVENTUALLY(says("must be a whole number"));
        enter("checkWait", "60s");
        EVENTUALLY(says("Sending forged events"));
        m_person->click("cancelCheck");
        EVENTUALLY(says("You cancelled the check"));
        EVENTUALLY(hasBadge("checkOutcome", "Not checked"));
        QCOMPARE(Session(m_shop->setup()).audit().about({"open_1"}).at(0).result.value().outcome,
                 "not_checked");
    }

    void offersNothingInLiveMode() {
        const SimulatedPaystack live(Mode::Live);
        Profile profile = m_shop->setup().profile;
        profile.paystack = live.settings();
        window().openShop({profile, {.paystackKey = live.key()}});
        m_person->click("goChecks");
        EVENTUALLY(says("Checks are refused in live mode"));
        QVERIFY(m_person->visible("startCheck") == nullptr);
    }
};

CHARGEONCE_SUITE(ChecksPageTest)
#include "checks_page_test.moc"
