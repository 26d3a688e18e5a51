#include "models/core/collections.h"
#include "models/profile/profile_file.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/known_returns.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QProcess>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

Credentials secrets() {
    return {.paystackKey = Secret("sk_test_a"), .webhookSecret = Secret("whsec_b")};
}

bool isNew(const Workspace& workspace, const QByteArray& body) {
    return Inbox(workspace, secrets()).store(parseWebhookEvent(body), {body}, Handling::Forward);
}

QByteArray refundEvent(int id, const char* note) {
    return fill(
               R"({"event":"refund.pending","data":{"id":%1,"transaction_reference":"a","amount":100,"note":"%2"}})",
               id, note)
        .toUtf8();
}

std::int64_t returnedBy(const Workspace& workspace) {
    Charge charge = makeCharge("a");
    addNoticedReturns(charge, Inbox(workspace).returnsOf({charge.reference})[charge.reference]);
    return charge.returned().minor;
}

bool holdsACode(const Workspace& workspace) {
    const auto rows = workspace.connection().rows(
        workspace.sql("SELECT body, encrypted_codes FROM @webhook_bodies"), {}, [](const Row& row) {
            return QByteArray(row.blob(0) + row.blob(1)).replace("AUTH_*", "").replace("AUTH_ ", "");
        });
    return std::ranges::any_of(rows, [](const QByteArray& row) { return row.contains("AUTH_"); });
}

} // namespace

class StoredEventsTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheSameBodyOrPaymentIsARepeat_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void onlyTheSameBodyOrPaymentIsARepeat() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        QVERIFY(isNew(workspace, refundEvent(1, "first")));
        QVERIFY(!isNew(workspace, refundEvent(1, "first")));
        QVERIFY(isNew(workspace, refundEvent(1, "told again")));
        QCOMPARE(returnedBy(workspace), 100);
        QVERIFY(isNew(workspace, refundEvent(2, "first")));
        QCOMPARE(returnedBy(workspace), 200);

        const QByteArray payment =
            R"({"event":"charge.success","data":{"id":9,"reference":"a","status":"success",)"
            R"("amount":1,"currency":"NGN","created_at":"2027-01-01T00:00:00Z"}})";
        QVERIFY(isNew(workspace, payment));
        QVERIFY(!isNew(workspace, payment + ' '));
    }

    void codesAreEncryptedUnderEitherSecret_data() { onlyTheSameBodyOrPaymentIsARepeat_data(); }
    void codesAreEncryptedUnderEitherSecret() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        const QByteArray body = R"({"event":"x","data":["AUTH_********","AUTH_k1","é AUTH_ AUTH_AUTH_k2*"]})";
        QVERIFY(isNew(workspace, body));
        QVERIFY(!holdsACode(workspace));
        const auto readWith = [&](const Credentials& credentials) {
            return BodyStore(workspace, credentials).load({EventId{1}}).at(EventId{1});
        };
        QCOMPARE(readWith({secrets().paystackKey}).webhook.body, body);
        QCOMPARE(readWith({.paystackKey = Secret("sk_test_new"), .webhookSecret = secrets().webhookSecret})
                     .webhook.body,
                 body);
        const StoredBody shown = readWith({Secret("sk_test_new")});
        QVERIFY(!shown.isExact);
        QCOMPARE(shown.webhook.body, masked(body));
    }

    void aCodeWrittenWithEscapesIsMaskedToo() {
        for (const QByteArray code : {R"(AUTH\u005fsecret)", R"(\u0041UTH\u005Fsecret)",
                                      R"(AUTH_a\u006Asecret)", R"(AUTH\\u005fsecret)"}) {
            const QByteArray start = R"(\u00e9 AUTH\u005f,)";
            const QByteArray body = start + code + ',';
            QCOMPARE(masked(body), start + "AUTH_********,");
            QCOMPARE(unmasked(masked(body), authorizationCodesIn(body)), body);
        }
        const QByteArray broken = R"(AUTH_a\u004\u0041UTH_b \u0)";
        QCOMPARE(unmasked(masked(broken), authorizationCodesIn(broken)), broken);
    }

    void noFileKeepsAnEarlierReleasesCodes() {
        DefaultShop shop;
        saveProfile(shop.setup.profile);
        Session session(shop.setup);
        const Workspace old = session.workspace();
        for (const int id : {1, 2}) {
            QVERIFY(isNew(old, refundEvent(id, "")));
            old.connection().execute(
                old.sql("UPDATE @webhook_bodies SET body = ?, encrypted_codes = NULL WHERE event_id = ?"),
                {refundEvent(id, id == 1 ? "AUTH_done" : "AUTH_waiting"), id});
        }
        old.connection().execute(old.sql("UPDATE @webhook_events SET state = 'done' WHERE id = 1"));
        // Closing a file in this process would drop SQLite's locks on it.
        const auto holds = [](const Workspace& workspace, const QString& code) {
            const QString file = workspace.connection().url().database;
            return QProcess::execute("grep", {"-qs", code, file, file + "-wal"}) == 0;
        };
        QVERIFY(holds(old, "AUTH_done"));

        install(session, [](const QString& /*activity*/) {});
        const Workspace installed(shop.database.connection());
        QVERIFY(!holds(old, "AUTH_done") && !holds(installed, "AUTH_done"));
        QVERIFY(holds(old, "AUTH_waiting"));

        while (tidyBodies(installed, shop.setup.credentials, session.cancellation())) {
        }
        QVERIFY(!holds(old, "AUTH_waiting") && !holds(installed, "AUTH_waiting"));
        QCOMPARE(BodyStore(installed, shop.setup.credentials).load({EventId{2}}).at(EventId{2}).webhook.body,
                 refundEvent(2, "AUTH_waiting"));
    }

    void whatAnEarlierReleaseStoredIsStillKnownAndIsEncrypted() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("workspace.db");
        QVERIFY(QFile::copy(CHARGEONCE_SOURCE_DIR "/tests/data/workspaces/format-6.db", path));
        QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner);
        const auto connection = makeConnection(DatabaseUrl::sqliteFile(path), {.access = Access::Own});
        const Workspace workspace(*connection);
        const QByteArray refund = refundEvent(7, "AUTH_k1");
        connection->execute(
            workspace.sql("INSERT INTO @webhook_events VALUES (9000, 'refund.pending:7', "
                          "'refund.pending', 'a', 1, 1, 'forward', 'done', 1, 'HTTP 200', 1, 1)"));
        connection->execute(workspace.sql("INSERT INTO @webhook_bodies VALUES (9000, 1, ?, '', '', '')"),
                            {refund});
        connection->execute(
            workspace.sql("INSERT INTO @webhook_returns VALUES (9000, 'a', NULL, 100, 'pending', '')"));
        workspace.prepare(Mode::Test);
        QVERIFY(!isNew(workspace, refund));

        BodyStore bodies(workspace, secrets());
        QVERIFY(holdsACode(workspace));
        QVERIFY(bodies.encryptClearCodes() > 1);
        QCOMPARE(bodies.encryptClearCodes(), 0);
        QVERIFY(!holdsACode(workspace));
        QCOMPARE(bodies.load({EventId{9000}}).at(EventId{9000}).webhook.body, refund);
        QVERIFY(!isNew(workspace, refund));
        QVERIFY(isNew(workspace, refundEvent(7, "AUTH_k2")));
        QCOMPARE(returnedBy(workspace), 100);
    }
};

CHARGEONCE_SUITE(StoredEventsTest)
#include "stored_events_test.moc"
