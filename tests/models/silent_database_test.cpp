#include "tests/support/suite.h"
#include "tests/support/test_database.h"

#include <QTcpServer>
#include <QTcpSocket>

#include <future>
#include <set>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// Passes a client's first few messages on to the server, and then nothing in either direction.
class Relay : public QTcpServer {
public:
    Relay(int databasePort, int messages) : m_messagesLeft(messages) {
        listen(QHostAddress::LocalHost);
        connect(this, &QTcpServer::newConnection, this, [this, databasePort] {
            QTcpSocket* client = nextPendingConnection();
            auto* server = new QTcpSocket(client);
            server->connectToHost(QHostAddress::LocalHost, databasePort);
            connect(client, &QTcpSocket::readyRead, server, [this, client, server] {
                if (--m_messagesLeft >= 0) {
                    server->write(client->readAll());
                }
            });
            connect(server, &QTcpSocket::readyRead, client, [this, client, server] {
                if (!isSilent()) {
                    client->write(server->readAll());
                }
            });
        });
    }

    bool isSilent() const { return m_messagesLeft < 0; }

private:
    int m_messagesLeft;
};

} // namespace

class SilentDatabaseTest : public QObject {
    Q_OBJECT

private slots:
    void aStopEndsTheWaitAtEveryStep_data() { addDialectRows({Dialect::Postgres, Dialect::MySql}); }
    /// From the first byte through TLS, the login, a change and its commit, to the goodbye.
    void aStopEndsTheWaitAtEveryStep() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        database.connection().execute("CREATE TABLE items (id INT)");
        std::set<FailureKind> endings;
        for (int messages = -1;; ++messages) {
            std::stop_source stop;
            std::future<Result<void>> work;
            const Relay relay(database.url().port, messages);
            DatabaseUrl url = database.url();
            url.port = relay.serverPort();
            url.options["connect_timeout"] = "600";
            work = std::async(std::launch::async, [&, url] {
                Cancellation cancellation;
                cancellation.follow(stop.get_token());
                const auto shop = makeConnection(url, {.password = database.password(),
                                                       .access = Access::ReadWrite,
                                                       .cancellation = &cancellation,
                                                       .silenceLimit = 1h});
                return attempt([&] { shop->execute("INSERT INTO items VALUES (1)"); });
            });
            const auto hasEnded = [&] { return work.wait_for(0s) == std::future_status::ready; };
            QTRY_VERIFY_WITH_TIMEOUT(relay.isSilent() || hasEnded(), 60'000);
            stop.request_stop();
            QTRY_VERIFY_WITH_TIMEOUT(hasEnded(), 60'000);
            const Result<void> ending = work.get();
            if (ending) {
                break;
            }
            endings.insert(ending.error().kind());
        }
        QCOMPARE(endings, (std::set{FailureKind::OutcomeUnknown, FailureKind::Cancelled}));
        QCOMPARE(database.connection().integer("SELECT count(*) FROM items"), 1);
    }
};

CHARGEONCE_SUITE(SilentDatabaseTest)
#include "silent_database_test.moc"
