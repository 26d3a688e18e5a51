#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/keys/key_reports.h"
#include "models/profile/profile_file.h"
#include "models/reconcile/review_store.h"
#include "models/replay/run_store.h"
#include "models/storage/schema.h"
#include "models/webhooks/body_store.h"
#include "models/webhooks/inbox.h"
#include "models/workspace/hand_ties.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QDir>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A workspace as each release left it, thinned to a few rows of each table. None is ever changed.
QDir released() {
    return {CHARGEONCE_SOURCE_DIR "/tests/data/workspaces", "format-*.db"};
}

/// The columns of each table, by the table's name without its prefix.
using Layout = std::map<QString, std::vector<Column>>;

Layout layoutOf(const Workspace& workspace) {
    Layout layout;
    for (const QString& table : listTables(workspace.connection())) {
        layout[table.mid(workspace.sql("@").size())] = describeTable(workspace.connection(), table)->columns;
    }
    return layout;
}

QStringList everyCell(const Workspace& workspace, const Layout& layout) {
    QStringList rows;
    for (const auto& entry : layout) {
        const QString& table = entry.first;
        const std::vector<Column>& columns = entry.second;
        const QString names = toTexts(pluck(columns, &Column::name)).join(", ");
        workspace.connection().query(
            workspace.sql(fill("SELECT %1 FROM @%2", names, table)), {}, [&](const Row& row) {
                QStringList cells{table};
                for (int index = 0; index < row.size(); ++index) {
                    cells.append(row.isNull(index)                          ? "NULL"
                                 : columns[index].type == ColumnType::Other ? QString(row.blob(index).toHex())
                                                                            : row.text(index));
                }
                rows.append(cells.join('|'));
            });
    }
    rows.removeIf([](const QString& row) { return row.startsWith("settings|format|"); });
    return rows;
}

QString missing(QStringList expected, const QStringList& found) {
    expected.removeIf([&](const QString& row) { return found.contains(row); });
    return expected.join('\n');
}

QStringList bodiesIn(const Workspace& workspace, const Credentials& credentials) {
    const auto ids = workspace.connection().rows(workspace.sql("SELECT event_id FROM @webhook_bodies"), {},
                                                 [](const Row& row) { return EventId{row.integer(0)}; });
    return toTexts(pluck(BodyStore(workspace, credentials).load(ids), [](const auto& entry) {
        const SignedBody& webhook = entry.second.webhook;
        return QString(webhook.body + webhook.signature + webhook.timedSignature + webhook.origin.join());
    }));
}

/// How many records of each table the product's own readers give.
std::map<QString, std::size_t> readByTheProduct(Session& session) {
    const auto count = [](const auto& list) { return everyRow(list).size(); };
    const Workspace workspace = session.workspace();
    const auto charges = session.charges().changedSince(0, 10'000).charges;
    std::map<QString, std::size_t> counts{
        {"charges", charges.size()},
        {"alerts", count([&](const PageRequest& page) {
             return session.alerts().list(
                 {.states = pluck(namesOf(AlertState{}), &EnumName<AlertState>::value)}, page);
         })},
        {"audit", count([&](const PageRequest& page) { return session.audit().list({}, page); })},
        {"keys", count([&](const PageRequest& page) { return listKeys(session, {}, page); })},
        {"webhook_events", count([&](const PageRequest& page) { return Inbox(workspace).list({}, page); })},
        {"sign_offs", storedSignOffs(workspace).size()},
        {"hand_ties", HandTieStore(workspace).all().size()},
        {"run_items", 0}};
    for (const Charge& charge : charges) {
        counts["refunds"] += charge.refunds.size();
        counts["disputes"] += charge.disputes.size();
    }
    for (const Run& run : RunStore(workspace).list({}).rows) {
        counts["run_items"] += RunStore(workspace).allItems(run.id).size();
    }
    return counts;
}

} // namespace

class ReleasedWorkspacesTest : public QObject {
    Q_OBJECT

private slots:
    void thereIsOneOfThisFormat() {
        QVERIFY(released().exists(fill("format-%1.db", QDir(":/migrations").count())));
    }

    void anUpgradeKeepsAColleagueInAndEveryoneElseOut() {
        const TestDatabase database(Dialect::Postgres);
        Connection& owner = database.connection();
        const auto publicGrants = [&] {
            return owner.integer("SELECT count(*) FROM pg_class, aclexplode(relacl) "
                                 "WHERE relnamespace = 'chargeonce'::regnamespace AND grantee = 0");
        };
        owner.execute("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC");
        Workspace(owner).prepare(Mode::Test);
        QCOMPARE(publicGrants(), 0);

        const auto formatThree =
            makeConnection(DatabaseUrl::sqliteFile(released().filePath("format-3.db")), {});
        const QStringList older = listTables(*formatThree);
        for (const QString& table : listTables(owner).filter("chargeonce.")) {
            if (!older.contains(QString(table).replace('.', '_'))) {
                owner.execute("DROP TABLE " + table);
            }
        }
        const Layout olderLayout = layoutOf(Workspace(*formatThree));
        for (const auto& [table, columns] : olderLayout) {
            const Table current = *describeTable(owner, "chargeonce." + table);
            for (const Column& column : current.columns) {
                if (!contains(columns, column.name, &Column::name)) {
                    owner.execute(fill("ALTER TABLE chargeonce.%1 DROP COLUMN %2", table, column.name));
                }
            }
        }
        owner.execute(
            "DROP INDEX chargeonce.chargeonce_charges_paid_late, chargeonce.chargeonce_checkouts_reference");
        Workspace(owner).setSetting("format", "3");
        for (const char* grant : {"USAGE ON SCHEMA", "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA",
                                  "USAGE ON ALL SEQUENCES IN SCHEMA"}) {
            owner.execute(fill("GRANT %1 chargeonce TO reader", grant));
        }
        const auto colleague = makeConnection(database.readOnlyUrl(),
                                              {.password = database.password(), .access = Access::ReadWrite});
        VERIFY_CONTAINS(failureOf([&] { Workspace(*colleague).prepare(Mode::Test); }).message(),
                        "the login that owns it");

        Workspace(owner).prepare(Mode::Test);
        QCOMPARE(publicGrants(), 0);
        Workspace(*colleague).prepare(Mode::Test);
        QVERIFY(
            HandTieStore(Workspace(*colleague)).add({TransactionId{1}, Reference("stray"), OrderId("7")}));
        QCOMPARE(colleague->integer("SELECT nextval('chargeonce.sign_offs_id_seq')"), 1);
    }

    void aRefundThatWasCutOffKeepsItsReference() {
        const DefaultShop shop;
        const DatabaseUrl copy = shop.setup.profile.workspaceLocation();
        QVERIFY(QFile::copy(released().filePath("format-6.db"), copy.database));
        QFile::setPermissions(copy.database, QFile::ReadOwner | QFile::WriteOwner);
        makeConnection(copy, {.access = Access::Own})
            ->execute(
                "INSERT INTO chargeonce_audit (begun_at, os_user, database_login, action, subject, reason, "
                "state_before) VALUES (1, '', '', 'refund', 'cut off', '', ?)",
                {QString("Refund co_4100_0 of ₦5,000.00 (surplus); a is kept, and holds ₦5,000.00")});
        QCOMPARE(Session(shop.setup).audit().about({"cut off"}).at(0).intent.refundReference, "co_4100_0");
    }

    void opensWholeAndMovesWhole_data() {
        QTest::addColumn<QString>("file");
        for (const QString& name : released().entryList()) {
            QTest::newRow(qPrintable(name)) << released().filePath(name);
        }
    }

    void opensWholeAndMovesWhole() {
        QFETCH(QString, file);
        DefaultShop shop(Dialect::Postgres);
        const DatabaseUrl copy = shop.setup.profile.workspaceLocation();
        QVERIFY(QFile::copy(file, copy.database));
        QFile::setPermissions(copy.database, QFile::ReadOwner | QFile::WriteOwner);
        const auto original = makeConnection(DatabaseUrl::sqliteFile(file), {});
        const Layout layout = layoutOf(Workspace(*original));
        const QStringList stored = everyCell(Workspace(*original), layout);
        QVERIFY(stored.size() > 300);

        Session session(shop.setup);
        QCOMPARE(missing(stored, everyCell(session.workspace(), layout)), "");
        for (const auto& entry : readByTheProduct(session)) {
            const QString prefix = entry.first + '|';
            const auto rows =
                std::ranges::count_if(stored, [&](const QString& row) { return row.startsWith(prefix); });
            QVERIFY2(std::cmp_equal(entry.second, rows),
                     qPrintable(fill("%1 %2 of %3", prefix, entry.second, rows)));
            QVERIFY2(rows > 0 || !layout.contains(entry.first), qPrintable(prefix));
        }

        saveProfile(shop.setup.profile);
        const QStringList bodies = bodiesIn(session.workspace(), shop.setup.credentials);
        install(session);
        const Workspace installed(shop.database.connection());
        // Their codes are encrypted on the way.
        QStringList unchanged = stored;
        unchanged.removeIf([](const QString& row) { return row.startsWith("webhook_bodies|"); });
        QCOMPARE(missing(unchanged, everyCell(installed, layout)), "");
        QCOMPARE(bodiesIn(installed, shop.setup.credentials), bodies);
    }
};

CHARGEONCE_SUITE(ReleasedWorkspacesTest)
#include "released_workspaces_test.moc"
