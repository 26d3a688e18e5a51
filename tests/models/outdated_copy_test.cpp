#include "models/paystack/sync.h"
#include "models/workspace/sync_state.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QFile>

using namespace chargeonce;
using namespace chargeonce::test;

class OutdatedCopyTest : public QObject {
    Q_OBJECT

private slots:
    void anUpgradeMarksAllThatWasCopied() {
        const DefaultShop shop;
        QCOMPARE(SyncState(Session(shop.setup).workspace()).outdated(), std::nullopt);

        const DefaultShop upgraded;
        const QString file = upgraded.setup.profile.workspaceLocation().database;
        QVERIFY(QFile::copy(CHARGEONCE_SOURCE_DIR "/tests/data/workspaces/format-6.db", file));
        QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner);
        Session session(upgraded.setup);
        SyncState state(session.workspace());
        QCOMPARE(state.outdated(), (Period{state.coverage().at(0).from, state.coverage().back().to}));
    }

    void theNextSyncListsItAgainOnce_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void theNextSyncListsItAgainOnce() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        if (dialect == Dialect::Postgres) {
            shop.setup.profile.workspaceUrl = shop.database.url();
        }
        shop.paystack.setPageCap(2);
        Session session(shop.setup);
        SyncState state(session.workspace());
        const std::vector<Period> copied{{ago(200 * day), ago(190 * day)}, {ago(100 * day), ago(90 * day)}};
        for (const int days : {91, 92, 93, 94, 95, 150, 195}) {
            Charge charge = shop.paystack.put(makeCharge(toText(days), {.age = days * day}));
            if (days != 150) {
                session.charges().save({charge}, currentTime());
            }
            charge.hasInvoiceAction = true;
            shop.paystack.put(charge);
        }
        std::ranges::for_each(copied, [&](Period period) { state.addCoverage(period); });
        state.setOutdated(Period{copied.front().from, copied.back().to});
        const auto renewals = [&] {
            return std::ranges::count_if(session.charges().changedSince(0, 100).charges,
                                         &Charge::hasInvoiceAction);
        };
        const auto sync = [&] { return Sync(session, session.paystack()).run({ago(day), ago(0s)}); };

        shop.paystack.intercept([](const PaystackRequest& request) {
            return request.parameters.contains("next") ? std::optional(ServerResponse{200, {}, "{}"})
                                                       : std::nullopt;
        });
        QCOMPARE(failureOf(sync).kind(), FailureKind::Unreachable);
        QCOMPARE(state.coverage(), copied);
        QCOMPARE(renewals(), 2);

        // It goes on from the last charge that it had reached.
        shop.paystack.intercept({});
        QCOMPARE(sync().charges, 5);
        QCOMPARE(renewals(), 6);
        QCOMPARE(sync().charges, 0);
    }
};

CHARGEONCE_SUITE(OutdatedCopyTest)
#include "outdated_copy_test.moc"
