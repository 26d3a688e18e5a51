#include "models/core/collections.h"
#include "models/findings/triage.h"
#include "models/profile/profile_file.h"
#include "models/reconcile/review_store.h"
#include "models/storage/schema.h"
#include "models/workspace/history_tables.h"
#include "models/workspace/install.h"
#include "models/workspace/move_history.h"
#include "tests/support/default_shop.h"
#include "tests/support/history_rows.h"
#include "tests/support/suite.h"

#include <QDir>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

void execute(const Workspace& workspace, const QString& statement) {
    workspace.connection().execute(workspace.sql(statement));
}

void addRun(const Workspace& workspace, const QString& reason) {
    workspace.connection().execute(
        workspace.sql(
            "INSERT INTO @runs (kind, selection, reason, signs_here, per_second, os_user, created_at, state, "
            "note, owner, beat_at) VALUES ('replay', '', ?, 0, 10, 'ada', ?, 'paused', '', '', 0)"),
        {reason, currentTime()});
    execute(workspace,
            "INSERT INTO @run_items (run_id, number, reference, event_id, event_name, order_ids, amount, "
            "currency, state, outcome, summary, changed_at) SELECT max(id), 1, '" +
                reason + "', '', '', '', 0, 'NGN', 'waiting', '', '', 0 FROM @runs");
    AuditLog(workspace).begin(
        {}, {"create_run", "run " + column(workspace, "SELECT max(id) FROM @runs"), reason});
}

void addCheckout(const Workspace& workspace, const QString& reference) {
    execute(workspace,
            fill("INSERT INTO @checkouts (order_id, number, reference, amount, currency, email, started_at, "
                 "url, access_code, is_lost) VALUES ('7', 1, '%1', 100, 'NGN', '', 0, 'link', '', 0)",
                 reference));
}

AlertId alertOf(Session& session, const QString& reference) {
    return session.alerts().naming({}, {Reference(reference)}).at(0).id;
}

/// A shop whose profile has a local workspace, and a colleague who has installed.
struct SharedShop : DefaultShop {
    Setup colleague;

    explicit SharedShop(Dialect dialect) : DefaultShop(dialect), colleague(setup) {
        colleague.profile.path += ".colleague";
        colleague.profile.isInstalled = true;
        colleague.profile.workspaceUrl.reset();
        saveProfile(setup.profile);
    }

    Workspace shared() const { return Workspace(database.connection()); }
    std::int64_t installed() const {
        Session session(setup);
        return install(session).movedRows;
    }
};

} // namespace

class MoveHistoryTest : public QObject {
    Q_OBJECT

private slots:
    void everyTableIsMergedOrComesBackWithASync() {
        const QStringList refilled{"settings",    "counters",        "charges",        "named_orders",
                                   "refunds",     "disputes",        "synced_periods", "unpaid_references",
                                   "settlements", "settled_charges", "judges",         "alert_judges"};
        const DefaultShop shop;
        Session session(shop.setup);
        for (const QString& table : listTables(session.workspace().connection())) {
            const QString name = table.mid(session.workspace().sql("@").size());
            QVERIFY2(refilled.contains(name) || contains(historyTables(), name, &HistoryTable::name),
                     qPrintable(name));
        }
    }

    void aReleasedWorkspaceJoinsOneInUse_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void aReleasedWorkspaceJoinsOneInUse() {
        QFETCH(const Dialect, dialect);
        const SharedShop shop(dialect);
        shop.shared().prepare(Mode::Test);
        const QString file = shop.setup.profile.workspaceUrl->database;
        QVERIFY(QFile::copy(CHARGEONCE_SOURCE_DIR "/tests/data/workspaces/format-6.db", file));
        QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner);
        QVERIFY(shop.installed() > 100);
        execute(shop.shared(), "DELETE FROM @settings WHERE name LIKE 'merged %'");
        shop.installed();

        Session local(shop.setup);
        const QStringList tables = toTexts(pluck(historyTables(), &HistoryTable::name))
                                   << "charges" << "refunds";
        for (const QString& table : tables) {
            const QString query = fill("SELECT '%1 ' || count(*) FROM @%1", table);
            const QString theirs = table == u"audit" ? " WHERE action <> 'install'"
                                   : table == u"audit_outcomes"
                                       ? " JOIN @audit ON id = audit_id WHERE action <> 'install'"
                                       : "";
            QCOMPARE(column(shop.shared(), query + theirs), column(local.workspace(), query + theirs));
        }
    }

    void aSecondInstallBringsRunsTriageAndLinks_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aSecondInstallBringsRunsTriageAndLinks() {
        QFETCH(const Dialect, dialect);
        SharedShop shop(dialect);
        shop.shared().prepare(Mode::Test);
        shop.paystack.put(makeCharge("both", {.age = 5h, .email = "a@example.com"}));
        shop.paystack.put(makeCharge("reopened", {.age = 50h, .email = "b@example.com"}));
        shop.scanned();
        const Setup own = std::exchange(shop.setup, shop.colleague);
        shop.scanned();
        shop.setup = own;
        shop.paystack.put(makeCharge("ours", {.age = 1h, .email = "c@example.com"}));
        shop.scanned();

        Session local(shop.setup);
        Session theirs(shop.colleague);
        theirs.alerts().raise({{.kind = FindingKind::DeliveryFailed, .anchor = "takes the next id"}});
        for (const char* reference : {"both", "reopened", "ours"}) {
            dismissAlert(local, alertOf(local, reference), fill("Known: %1", reference));
        }
        dismissAlert(theirs, alertOf(theirs, "reopened"), "A slip");
        reopenAlert(theirs, alertOf(theirs, "reopened"));
        addRun(theirs.workspace(), "theirs");
        addRun(local.workspace(), "ours");
        addCheckout(theirs.workspace(), "theirs");
        addCheckout(local.workspace(), "ours");
        shop.installed();

        const Workspace shared = theirs.workspace();
        QCOMPARE(column(shared,
                        "SELECT reason || '/' || reference || '/' || runs.state FROM @runs AS runs JOIN "
                        "@run_items ON run_id = id ORDER BY id"),
                 "theirs/theirs/paused ours/ours/paused");
        QCOMPARE(column(shared, "SELECT subject FROM @audit WHERE reason = 'ours'"), "run 2");
        QCOMPARE(column(shared, "SELECT reference FROM @checkouts ORDER BY number"), "theirs ours");

        shop.setup = shop.colleague;
        shop.scanned(true);
        for (const char* reference : {"both", "ours"}) {
            const AlertDetail detail = loadAlertDetail(theirs, alertOf(theirs, reference));
            QCOMPARE(detail.alert.state, AlertState::Dismissed);
            QCOMPARE(detail.history.at(0).intent.reason, fill("Known: %1", reference));
        }
        QCOMPARE(theirs.alerts().find(alertOf(theirs, "reopened"))->state, AlertState::New);
    }

    void anAlertThatNoLongerHoldsIsClosedByTheNextScan() {
        SharedShop shop(Dialect::Sqlite);
        shop.shared().prepare(Mode::Test);
        const Order order = makeOrder(1, "paid", {.state = OrderState::Open});
        shop.put(order);
        shop.paystack.put(makeCharge("paid"));
        VERIFY_CONTAINS(shop.scanned(), "paid_not_fulfilled");
        shop.execute("UPDATE orders SET status = 'fulfilled'");
        const Setup own = std::exchange(shop.setup, shop.colleague);
        const QString settled = shop.scanned();
        shop.setup = own;
        shop.installed();
        shop.setup = shop.colleague;
        QCOMPARE(shop.scanned(), settled);
    }

    void whatARunningGatewayWritesAfterInstallFollows_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void whatARunningGatewayWritesAfterInstallFollows() {
        QFETCH(const Dialect, dialect);
        const SharedShop shop(dialect);
        Session gateway(shop.setup);
        const Workspace local = gateway.workspace();
        for (const char* key : {"answered", "released_here", "released_there"}) {
            addKey(local, key, "pending");
        }
        const AuditId refund = gateway.audit().begin({}, {"refund", "ref1"});
        shop.installed();

        execute(local, "UPDATE @keys SET state = 'completed' WHERE key_text = 'answered'");
        execute(local, "DELETE FROM @keys WHERE key_text = 'released_here'");
        execute(shop.shared(), "DELETE FROM @keys WHERE key_text = 'released_there'");
        addKey(local, "late");
        gateway.audit().finish(refund, {"refunded"});

        Session restarted({loadProfile(shop.setup.profile.path), shop.setup.credentials});
        QCOMPARE(
            column(restarted.workspace(), "SELECT key_text || '/' || state FROM @keys ORDER BY key_text"),
            "answered/completed late/completed");
        QCOMPARE(restarted.audit().about({"ref1"}).size(), 1U);
        QCOMPARE(restarted.audit().about({"ref1"}).front().result.value().outcome, "refunded");
        QCOMPARE(shop.installed(), 0);
    }

    void aKeyGivesWayOnlyOnceItHasExpired() {
        const SharedShop shop(Dialect::Postgres);
        shop.shared().prepare(Mode::Test);
        Session local(shop.setup);
        addKey(shop.shared(), "expired");
        addKey(shop.shared(), "unknown", "pending");
        execute(shop.shared(), "UPDATE @keys SET expires_at = 1, token = 'theirs'");
        addKey(shop.shared(), "alive");
        addKey(local.workspace(), "expired", "pending");
        addKey(local.workspace(), "unknown", "failed");
        addKey(local.workspace(), "alive", "failed");
        shop.installed();
        QCOMPARE(column(shop.shared(), "SELECT key_text || '/' || state FROM @keys ORDER BY key_text"),
                 "alive/completed expired/pending unknown/pending");
    }

    void theLaterSignOffStands() {
        const SharedShop shop(Dialect::Sqlite);
        shop.shared().prepare(Mode::Test);
        const auto sign = [](const Workspace& workspace, const char* reason, int at) {
            execute(workspace,
                    fill("INSERT INTO @sign_offs (first_day, last_day, reason, os_user, database_login, "
                         "made_at, totals) VALUES ('2027-01-01', '2027-01-31', '%1', '', '', %2, '[]')",
                         reason, at));
        };
        sign(shop.shared(), "later", 2);
        sign(Session(shop.setup).workspace(), "earlier", 1);
        shop.installed();
        QCOMPARE(column(shop.shared(), "SELECT reason FROM @sign_offs ORDER BY id"), "later earlier");
        QCOMPARE(storedSignOffs(shop.shared()).at(0).remark.text, "later");
    }
};

CHARGEONCE_SUITE(MoveHistoryTest)
#include "move_history_test.moc"
