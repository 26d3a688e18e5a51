#include "app/sandbox/simulated_paystack.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTemporaryDir>

#include <set>
#include <thread>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A Paystack with a charge every ten minutes, going back from three hours ago; every tenth is abandoned.
struct Account {
    explicit Account(int size) {
        const Moment newest = currentTime() - 3h;
        for (int number = 0; number < size; ++number) {
            references.emplace_back(fill("ref%1", number));
            const Moment at = newest - number * 10min;
            const bool isPaid = number % 10 != 0;
            paystack.put({.reference = references.back(),
                          .status = isPaid ? "success" : "abandoned",
                          .amount = {5000, Currency::naira()},
                          .createdAt = at,
                          .paidAt = isPaid ? std::optional(at + 1min) : std::nullopt,
                          .email = normalEmail(fill("c%1@example.com", number))});
        }
    }

    /// Each sync has a session of its own, as each run of the program does.
    SyncReport sync(const std::stop_token& stop = {}) const {
        Session session(setup);
        session.cancellation().follow(stop);
        return Sync(session, session.backgroundPaystack()).run(defaultSyncPeriod(currentTime()));
    }
    void change(int number, const std::function<void(Charge&)>& edit) {
        Charge charge = *paystack.find(references.at(number));
        edit(charge);
        paystack.put(charge);
    }
    /// The references whose stored charge is missing, or differs from Paystack's.
    QStringList stale() const {
        std::set<Reference> left(references.begin(), references.end());
        for (const Charge& stored : Session(setup).charges().byReference(references)) {
            if (stored == paystack.find(stored.reference)) {
                left.erase(stored.reference);
            }
        }
        return toTexts(left);
    }
    bool claimsCoverage() const {
        Session session(setup);
        return !SyncState(session.workspace()).coverage().empty();
    }

    QTemporaryDir folder;
    SimulatedPaystack paystack;
    std::vector<Reference> references;
    Setup setup{.profile = {.path = folder.filePath("shop.toml"),
                            .shopUrl = DatabaseUrl::sqliteFile(folder.filePath("shop.db")),
                            .workspaceUrl = DatabaseUrl::sqliteFile(folder.filePath("workspace.db")),
                            .paystack = paystack.settings()},
                .credentials = {.paystackKey = paystack.key()}};
};

/// A small account is read again whole, and a large one by status.
void addSizes() {
    QTest::addColumn<int>("size");
    QTest::newRow("small") << 60;
    QTest::newRow("large") << 2000;
}

} // namespace

class SyncTest : public QObject {
    Q_OBJECT

private slots:
    void copiesEveryPageAndNoAuthorizationCode() {
        Account account(45);
        account.paystack.setPageCap(7);
        QCOMPARE(account.sync().charges, 45);
        QCOMPARE(account.stale(), QStringList());
        QByteArray stored;
        for (const QFileInfo& info : QDir(account.folder.path()).entryInfoList(QDir::Files)) {
            QFile file(info.filePath());
            QVERIFY(file.open(QFile::ReadOnly));
            stored += file.readAll();
        }
        QVERIFY(stored.contains("c44@example.com"));
        QVERIFY(!stored.contains("AUTH_"));
        QVERIFY(!stored.contains(account.paystack.key().reveal()));
    }

    void aSecondSyncReadsOnlyWhatCouldHaveChanged() {
        Account account(2000);
        QCOMPARE(account.sync().charges, 2000);
        account.references.emplace_back("new");
        account.paystack.put({.reference = account.references.back(),
                              .status = "ongoing",
                              .amount = {1, Currency::naira()},
                              .createdAt = currentTime() - 1min});
        QCOMPARE_LT(account.sync().charges, 250);
        QCOMPARE(account.stale(), QStringList());
    }

    void noticesOldChargesThatChange_data() { addSizes(); }
    void noticesOldChargesThatChange() {
        QFETCH(int, size);
        Account account(size);
        const Moment longAgo = currentTime() - 8h;
        account.change(21, [&](Charge& charge) {
            charge.refunds = {{.amountMinor = 100, .status = "pending", .createdAt = longAgo}};
            charge.disputes = {{.status = "pending", .createdAt = longAgo}};
        });
        account.sync();
        QCOMPARE(account.stale(), QStringList());

        account.change(size - 10, [](Charge& charge) {
            charge.status = "success";
            charge.paidAt = currentTime();
        });
        account.change(size - 9, [](Charge& charge) { charge.status = "reversed"; });
        account.change(size - 8, [](Charge& charge) {
            charge.refunds = {{.amountMinor = 5000, .status = "pending", .createdAt = currentTime()}};
        });
        account.change(21, [](Charge& charge) {
            charge.refunds[0].status = "failed";
            charge.disputes[0].status = "resolved";
            charge.disputes[0].resolution = "merchant-accepted";
        });
        QCOMPARE(account.stale().size(), 4);
        account.sync();
        QCOMPARE(account.stale(), QStringList());
    }

    void aCancelledSyncCarriesOnFromItsPage() {
        Account account(50);
        account.paystack.setPageCap(10);
        std::stop_source stop;
        int pages = 0;
        QString cutOffAt;
        account.paystack.intercept([&](const PaystackRequest& request) {
            if (request.path == u"/transaction" && ++pages == 3) {
                cutOffAt = request.parameters.at("next");
                stop.request_stop();
            }
            return std::nullopt;
        });
        QCOMPARE(failureOf([&] { account.sync(stop.get_token()); }).kind(), FailureKind::Cancelled);
        QCOMPARE(account.stale().size(), 30);
        QVERIFY(!account.claimsCoverage());

        account.paystack.clearRequests();
        account.sync();
        QCOMPARE(account.stale(), QStringList());
        const auto requests = account.paystack.requests();
        const auto firstList = std::ranges::find(requests, "/transaction", &PaystackRequest::path);
        QCOMPARE(firstList->parameters.at("next"), cutOffAt);
    }

    void anOutageMidwayIsNotRecordedAsCopied() {
        Account account(50);
        account.paystack.setPageCap(10);
        account.paystack.intercept([&](const PaystackRequest& request) {
            if (request.parameters.contains("next")) {
                account.paystack.setOutage(true);
            }
            return std::nullopt;
        });
        QCOMPARE(failureOf([&] { account.sync(); }).kind(), FailureKind::Unreachable);
        QVERIFY(!account.claimsCoverage());

        account.paystack.intercept({});
        account.paystack.setOutage(false);
        account.sync();
        QCOMPARE(account.stale(), QStringList());
        QVERIFY(account.claimsCoverage());
    }

    void stopsAtAQuarterOfTheReportedLimit() {
        Account account(50);
        account.paystack.setPageCap(1);
        account.paystack.setRateLimit(40);
        std::jthread syncing(
            [&](const std::stop_token& stop) { attempt([&] { return account.sync(stop); }); });
        QTRY_COMPARE_WITH_TIMEOUT(account.stale().size(), 42, 30000); // Two requests went on returns.
        QVERIFY(Session(account.setup).paystack().verify(account.references.back()));
        QVERIFY(account.setup.pacer->reserve(Endpoint::General, Priority::Background,
                                             std::chrono::steady_clock::now()) > 0s);
        QCOMPARE(account.paystack.requests().size(), 11);
    }
};

CHARGEONCE_SUITE(SyncTest)
#include "sync_test.moc"
