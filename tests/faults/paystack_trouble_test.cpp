#include "tests/faults/watched_shop.h"

#include <QScopeGuard>

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

class PaystackTroubleTest : public QObject {
    Q_OBJECT

private slots:
    void everyProgramSaysSoAndRecovers_data() {
        QTest::addColumn<QString>("cause");
        QTest::newRow("hangs") << "did not answer";
        QTest::newRow("429") << "HTTP 429";
    }
    /// All of them wait at once, since each waits out the real deadline.
    void everyProgramSaysSoAndRecovers() {
        QFETCH(QString, cause);
        ServedShop shop(Dialect::Sqlite);
        shop.addSale(1, "fulfilled");
        const auto gateway = shop.serve();
        ConsoleProcess console(shop);
        AWAIT_STATE(console, allClear);

        std::promise<void> recovery;
        auto recover = qScopeGuard([&] { recovery.set_value(); });
        shop.paystack.intercept([cause, recovered = recovery.get_future().share()](const PaystackRequest&) {
            if (cause != u"HTTP 429") {
                recovered.wait();
            }
            return recovered.wait_for(0s) == std::future_status::ready
                       ? std::nullopt
                       : std::optional(ServerResponse{429,
                                                      {{"Retry-After", "1"}},
                                                      R"({"status":false,"message":"Too many requests"})"});
        });
        shop.paystack.put(with(shop.chargeFor(1), [](Charge& charge) {
            charge.reference = Reference("again");
            charge.createdAt = currentTime();
        }));
        const std::array commands{shop.start({"scan"}), shop.start({"lookup", "ref1"}),
                                  shop.start({"fulfill", "ref1", "--reason", "Asked", "--yes"})};
        // Webhooks need nothing of Paystack.
        QCOMPARE(gateway->webhook(shop.sell(2)), 200);
        AWAIT(shop.statusOf(2) == u"fulfilled");
        for (const auto& command : commands) {
            const CliResult result = command->finish();
            VERIFY_STATUS(result, 3);
            VERIFY_CONTAINS(result.errors + result.output, cause);
        }
        AWAIT_TROUBLE(console, cause);

        recover.dismiss();
        recovery.set_value();
        QCOMPARE(WatchedShop::verdictOf(shop.json({"scan"})), "1 duplicate_charge");
        AWAIT_STATE(console, oneDuplicate);
    }
};

CHARGEONCE_SUITE(PaystackTroubleTest)
#include "paystack_trouble_test.moc"
