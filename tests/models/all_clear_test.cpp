#include "models/session/monitor.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QSignalSpy>

using namespace chargeonce;
using namespace chargeonce::test;

class AllClearTest : public QObject {
    Q_OBJECT

private slots:
    void itStaysOffWhileASourceKeepsFailing_data() {
        QTest::addColumn<QString>("source");
        for (const char* source : {"Paystack", "Paystack's lists", "shop", "workspace"}) {
            QTest::newRow(source) << source;
        }
    }
    void itStaysOffWhileASourceKeepsFailing() {
        QFETCH(QString, source);
        constexpr int patienceMs = 90'000;
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1")}});
        Monitor monitor(shop.setup);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);

        bool hasFailed = false;
        bool wasClearAgain = false;
        const auto watching = connect(&monitor, &Monitor::healthChanged, this, [&] {
            const Health& health = monitor.health();
            hasFailed = hasFailed || health.shop.failure || health.paystack.failure;
            wasClearAgain = wasClearAgain || (hasFailed && health.isComplete(currentTime()));
        });
        const auto stopWatching = qScopeGuard([&] { disconnect(watching); });
        if (source == "Paystack") {
            shop.paystack.setOutage(true);
        } else if (source == "Paystack's lists") {
            shop.paystack.intercept([](const PaystackRequest& request) {
                return request.path == "/transaction" ? std::optional(ServerResponse{.status = 502})
                                                      : std::nullopt;
            });
        } else if (source == "shop") {
            shop.execute("ALTER TABLE orders RENAME TO elsewhere");
        } else {
            makeConnection(shop.setup.profile.workspaceLocation(), {.access = Access::Own})
                ->execute("DROP TABLE chargeonce_alerts");
        }
        QTRY_VERIFY_WITH_TIMEOUT(hasFailed, patienceMs);
        // Each of these has the monitor start over, which is when an old read could pass for a new one.
        for (int round = 0; round < 3; ++round) {
            QSignalSpy changes(&monitor, &Monitor::healthChanged);
            monitor.refresh();
            QTRY_VERIFY_WITH_TIMEOUT(changes.size() >= 3, patienceMs);
        }
        QVERIFY(!wasClearAgain);
    }
};

CHARGEONCE_SUITE(AllClearTest)
#include "all_clear_test.moc"
