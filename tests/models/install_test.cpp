#include "models/keys/key_guard.h"
#include "models/keys/workspace_key_store.h"
#include "models/profile/profile_file.h"
#include "models/webhooks/inbox.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QDir>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

void receive(const Workspace& workspace, const QString& name) {
    const WebhookEvent event{.name = "refund.pending",
                             .markerId = name,
                             .reference = Reference(name),
                             .returned = ReturnNotice{std::nullopt, 100, "pending", ""}};
    Inbox(workspace).store(event, {.body = name.toUtf8()}, Handling::Forward);
}

/// The outcome of a request whose key is `key`.
GuardOutcome post(const Workspace& workspace, const QByteArray& key) {
    WorkspaceKeyStore store(workspace);
    KeyTally tally;
    const ServerRequest request{.method = "POST", .path = "/pay", .headers = {{"Idempotency-Key", key}}};
    return KeyGuard(store, tally)
        .handle(request, {.ttl = 1h}, [](const ServerRequest& /*request*/) { return ServerResponse{201}; })
        .outcome;
}

} // namespace

class InstallTest : public QObject {
    Q_OBJECT

private slots:
    void aGatewayForgetsNothingWhenAColleagueInstalledFirst_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aGatewayForgetsNothingWhenAColleagueInstalledFirst() {
        QFETCH(const Dialect, dialect);
        DefaultShop shop(dialect);
        const Workspace shared(shop.database.connection());
        shared.prepare(Mode::Test);
        receive(shared, "theirs");
        receive(shared, "both");
        QCOMPARE(post(shared, "theirs"), GuardOutcome::Ran);

        shop.setup.profile.isInstalled = false;
        shop.setup.profile.workspaceUrl = DatabaseUrl::sqliteFile(shop.setup.profile.path + ".db");
        saveProfile(shop.setup.profile);
        Session session(shop.setup);
        const Workspace local = session.workspace();
        receive(local, "ours");
        receive(local, "both");
        QCOMPARE(post(local, "ours"), GuardOutcome::Ran);
        local.connection().execute(local.sql("INSERT INTO @checkouts VALUES ('7', 1, 'order_7', 100, 'NGN', "
                                             "'a@example.com', 0, 'https://example.com/7', 'code', 0)"));
        QCOMPARE(install(session).movedRows, 5);

        QCOMPARE(post(shared, "ours"), GuardOutcome::Replayed);
        QCOMPARE(post(shared, "theirs"), GuardOutcome::Replayed);
        QCOMPARE(shop.cell(shared.sql("SELECT reference FROM @checkouts")), "order_7");
        Inbox inbox(shared);
        const std::vector<Lease> due = inbox.queue(Handling::Forward).claim(10);
        QCOMPARE(due.size(), 3U);
        for (const Lease& lease : due) {
            const InboxEvent event = inbox.get(EventId{lease.id});
            QCOMPARE(inbox.bodies().load({event.id}).at(event.id).webhook.body, event.markerId.toUtf8());
            QCOMPARE(inbox.returnsOf({event.reference}).at(event.reference).size(), 1U);
        }
    }

    /// A workspace's format is a file's position, so one that filled a gap would never be applied.
    void migrationsAreNumberedWithoutGaps() {
        const QStringList names = QDir(":/migrations").entryList(QDir::Files, QDir::Name);
        QVERIFY(!names.isEmpty());
        for (qsizetype index = 0; index < names.size(); ++index) {
            QCOMPARE(names[index].section('_', 0, 0).toInt(), index + 1);
        }
    }
};

CHARGEONCE_SUITE(InstallTest)
#include "install_test.moc"
