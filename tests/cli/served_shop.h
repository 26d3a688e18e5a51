#pragma once

#include "models/net/http_client.h"
#include "models/session/session.h"
#include "tests/cli/cli_shop.h"

#include <atomic>
#include <condition_variable>

namespace chargeonce::test {

/// The shop's own server: it records what the gateway sends, and answers as it is told to.
class ShopEndpoint {
public:
    ShopEndpoint() = default;
    ~ShopEndpoint() { hold(false); }
    Q_DISABLE_COPY_MOVE(ShopEndpoint)

    std::atomic<int> status = 200;

    QString url(const QString& path = {}) const { return m_server.url(path).toString(); }
    /// While set, requests are recorded and not answered.
    void hold(bool isHolding);
    std::vector<ServerRequest> received(const QByteArray& path = "/deliver");
    int count(const QByteArray& path = "/deliver") { return static_cast<int>(received(path).size()); }

private:
    ServerResponse answer(const ServerRequest& request);

    std::mutex m_mutex;
    std::condition_variable m_released;
    bool m_isHolding = false;
    std::vector<ServerRequest> m_requests;
    HttpServer m_server{[this](const ServerRequest& request) { return answer(request); },
                        {.workerThreads = 8, .maxConnections = 512}};
};

/// A running `chargeonce-cli serve`, killed without warning when this is destroyed.
class ServeProcess {
public:
    ServeProcess(const QString& profilePath, const Credentials& secrets);
    ~ServeProcess() { kill(); }
    Q_DISABLE_COPY_MOVE(ServeProcess)

    void kill();
    QString log() const;
    qint64 processId() const { return m_process.processId(); }

    /// Any thread may call these. The status is 0 if no answer came.
    HttpResponse send(const QString& target, const std::optional<QByteArray>& body = {},
                      const QList<QByteArray>& headers = {}) const;
    int webhook(const QByteArray& body) const;
    HttpResponse checkout(int order) const;

private:
    Credentials m_secrets;
    QTemporaryDir m_folder;
    QProcess m_process;
    QString m_url;
};

/// A shop with the workspace installed, whose gateway fulfills, delivers and forwards.
class ServedShop : public CliShop {
public:
    explicit ServedShop(Dialect dialect);

    ShopEndpoint endpoint;

    /// `delivery` is the lines of that section, and whatever follows it.
    void configure(const QString& delivery) const;
    QString deliveryUrlLine() const { return fill("url = \"%1\"\n", endpoint.url("/deliver")); }
    std::unique_ptr<ServeProcess> serve() const {
        return std::make_unique<ServeProcess>(profilePath(), secrets);
    }
    Setup setup() const;

    /// Adds an open order and its paid charge, and gives the webhook that announces it.
    QByteArray sell(int id);
    /// "@name" stands for a workspace table.
    QString cell(const QString& sql) const; // NOLINT(bugprone-derived-method-shadowing-base-method)
    QString statusOf(int id) const { return cell(fill("SELECT status FROM orders WHERE id = %1", id)); }
    bool isIdle() const;
};

/// Runs `work(index)` on that many threads, started together.
void atOnce(int threads, const std::function<void(int)>& work);

} // namespace chargeonce::test

#define AWAIT(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)
