#include "tests/gateway/rig.h"

#include "models/keys/open_key_store.h"
#include "models/profile/profile_file.h"

#include <QJsonDocument>
#include <QTcpSocket>
#include <QUrlQuery>
#include <QUuid>

namespace chargeonce::test {

QByteArray exchangeBytes(const QUrl& server, const QByteArray& bytes) {
    QTcpSocket socket;
    socket.connectToHost(server.host(), server.port());
    socket.write(bytes);
    socket.waitForDisconnected();
    return socket.isOpen() ? socket.readAll() : QByteArray();
}

Reply ask(const QUrl& server, const QByteArray& line, const QByteArray& headers, const QByteArray& body) {
    const QByteArray length =
        body.isEmpty() ? "" : "Content-Length: " + QByteArray::number(body.size()) + "\r\n";
    const QByteArray bytes =
        exchangeBytes(server, line + " HTTP/1.1\r\nHost: shop.example\r\nConnection: close\r\n" + length +
                                  headers + "\r\n" + body);
    const auto headEnd = bytes.indexOf("\r\n\r\n");
    Reply reply{{.status = bytes.mid(9, 3).toInt(), .body = bytes.mid(headEnd + 4)}};
    for (const QByteArray& header : bytes.left(headEnd).split('\n').mid(1)) {
        const auto colon = header.indexOf(':');
        reply.headers.emplace_back(header.left(colon), header.mid(colon + 1).trimmed());
    }
    return reply;
}

Reply post(const QUrl& server, const QByteArray& target, const QByteArray& key, const QByteArray& body,
           const QByteArray& headers) {
    return ask(server, "POST " + target,
               "Content-Type: application/json\r\nIdempotency-Key: " + key + "\r\n" + headers, body);
}

std::future<Reply> postLater(const QUrl& server, const QByteArray& target, const QByteArray& key) {
    return std::async(std::launch::async, [=] { return post(server, target, key); });
}

CountingShop::CountingShop()
    : m_server([this](const ServerRequest& request, Caller& caller) { return answer(request, caller); },
               {.workerThreads = 64, .maxHeaderBytes = 60000, .maxBodyBytes = 16UL << 20}) {}

int CountingShop::runs() const {
    const std::scoped_lock lock(m_mutex);
    return static_cast<int>(m_requests.size());
}

ServerRequest CountingShop::last() const {
    const std::scoped_lock lock(m_mutex);
    return m_requests.at(m_requests.size() - 1);
}

void CountingShop::release() {
    const std::scoped_lock lock(m_mutex);
    m_isReleased = true;
    m_released.notify_all();
}

std::optional<ServerResponse> CountingShop::answer(const ServerRequest& request, Caller& caller) {
    const QUrlQuery query(request.query);
    std::unique_lock lock(m_mutex);
    m_requests.push_back(request);
    ServerResponse response{
        query.hasQueryItem("status") ? query.queryItemValue("status").toInt() : 201,
        {{"Set-Cookie", "a=1"}, {"Set-Cookie", "b=2"}, {"Keep-Alive", "timeout=5"}, {"X-Shop", "yes"}},
        "run " + QByteArray::number(m_requests.size())};
    if (query.hasQueryItem("bytes")) {
        response.body = QByteArray(query.queryItemValue("bytes").toInt(), 'x');
    }
    if (query.hasQueryItem("echo")) {
        response.headers.emplace_back("Content-Encoding", request.header("Content-Encoding"));
        response.body = request.body;
    }
    if (query.hasQueryItem("stream")) {
        caller.begin(response);
    }
    m_released.wait(lock, [&] { return m_isReleased || !query.hasQueryItem("hold"); });
    if (query.hasQueryItem("stream")) {
        caller.send(" and more");
    }
    return query.hasQueryItem("drop") ? std::nullopt : std::optional(response);
}

Rig::Rig(const QString& store)
    : database(store == u"postgres" ? Dialect::Postgres : Dialect::Sqlite),
      path("/pay-" + QUuid::createUuid().toByteArray(QUuid::Id128)) {
    setup.profile = {.path = folder.filePath("shop.toml"),
                     .shopUrl = database.url(),
                     .workspaceUrl = database.url(),
                     .paystack = {.baseUrl = shop.url()},
                     .keys = {.ttl = 10min},
                     .gateway = {.listen = "127.0.0.1:0", .upstream = shop.url()}};
    setup.profile.shopUrl.database += "_absent";
    setup.credentials.databasePassword = database.password();
    if (store == u"redis") {
        setup.profile.keys.store = QUrl("redis://127.0.0.1:" + serverSetting("REDIS_PORT"));
    }
}

std::optional<KeyRecord> Rig::key(const QString& name) const {
    Session session(setup);
    return openKeyStore(session)->find({"POST", path, name});
}

void addStoreRows() {
    QTest::addColumn<QString>("store");
    for (const char* store : {"sqlite", "postgres", "redis"}) {
        QTest::newRow(store) << store;
    }
}

Served::Served(const Setup& setup) {
    saveProfile(setup.profile);
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("CHARGEONCE_DB_PASSWORD", setup.credentials.databasePassword.reveal());
    variables.insert("PAYSTACK_SECRET_KEY", setup.credentials.paystackKey.reveal());
    setProcessEnvironment(variables);
    start(CHARGEONCE_BIN_DIR "/chargeonce-cli", {"--profile", setup.profile.path, "--json", "serve"});
    waitForReadyRead();
    url = QUrl(QJsonDocument::fromJson(readAllStandardOutput())["url"].toString());
    if (url.isEmpty()) {
        waitForFinished();
        throw std::runtime_error(readAllStandardError().toStdString());
    }
}

void Served::crash() {
    kill();
    waitForFinished();
}

} // namespace chargeonce::test
