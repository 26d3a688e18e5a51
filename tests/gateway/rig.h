#pragma once

#include "app/gateway/gateway.h"
#include "app/http/http_server.h"
#include "models/keys/key_record.h"
#include "tests/support/suite.h"
#include "tests/support/test_database.h"

#include <QProcess>

#include <condition_variable>
#include <future>

namespace chargeonce::test {

/// A response as it came over the wire. The body keeps any chunk framing.
struct Reply : ServerResponse {
    QByteArray header(QByteArrayView name) const { return headerValues(headers, name).join(", "); }
    bool isReplay() const { return header("Idempotent-Replayed") == "true"; }
};

/// Everything that the server says until it closes the connection.
QByteArray exchangeBytes(const QUrl& server, const QByteArray& bytes);
/// `line` is the method and target, and each of `headers` ends in CRLF. The status is 0 if no answer came.
Reply ask(const QUrl& server, const QByteArray& line, const QByteArray& headers = {},
          const QByteArray& body = {});
Reply post(const QUrl& server, const QByteArray& target, const QByteArray& key, const QByteArray& body = "{}",
           const QByteArray& headers = {});
std::future<Reply> postLater(const QUrl& server, const QByteArray& target, const QByteArray& key);

/// A shop that answers 201 with the number of the run. The query can ask for `status=N`, for `hold` until
/// `release`, to `drop` the connection, for a `stream` of two pieces, or for a body of `bytes=N`.
class CountingShop {
public:
    CountingShop();
    ~CountingShop() { release(); }
    Q_DISABLE_COPY_MOVE(CountingShop)

    QUrl url() const { return m_server.url(); }
    int runs() const;
    ServerRequest last() const;
    void release();

private:
    std::optional<ServerResponse> answer(const ServerRequest& request, Caller& caller);

    mutable std::mutex m_mutex;
    std::condition_variable m_released;
    bool m_isReleased = false;
    std::vector<ServerRequest> m_requests;
    HttpServer m_server;
};

/// A counting shop, a key store ("sqlite", "postgres" or "redis") and a setup for them. It has no Paystack
/// key, and the shop's database does not exist.
class Rig {
public:
    explicit Rig(const QString& store = "sqlite");

    CountingShop shop;
    TestDatabase database;
    QTemporaryDir folder;
    Setup setup;
    /// Unlike any other test's, which may share the Redis.
    QByteArray path;

    std::optional<KeyRecord> key(const QString& name) const;
};

void addStoreRows();

/// The real `chargeonce-cli serve`, listening by the time that it is made.
class Served : public QProcess {
public:
    explicit Served(const Setup& setup);
    ~Served() override { crash(); }
    Q_DISABLE_COPY_MOVE(Served)

    QUrl url;
    void crash();
};

} // namespace chargeonce::test
