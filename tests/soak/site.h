#pragma once

#include "tests/soak/plan.h"

#include <QProcess>
#include <QTemporaryDir>

#include <array>
#include <functional>
#include <memory>

namespace soak {

/// A server that can be crashed and started again. It does not outlive this program.
class Daemon {
public:
    Daemon(QStringList command, QString logPath, QByteArray readyText, int crashSignal);
    ~Daemon() { crash(); }
    Q_DISABLE_COPY_MOVE(Daemon)

    /// Returns once its log says that it is ready.
    void start();
    void crash();
    /// Throws if it has ended by itself.
    void requireRunning();

private:
    QByteArray logFrom(qint64 offset) const;

    QStringList m_command;
    QString m_logPath;
    QByteArray m_readyText;
    int m_crashSignal;
    QProcess m_process;
};

struct SiteOptions {
    QString program;
    int orders = 0;
    std::uint16_t upstreamPort = 0;
    bool keepsKeysInRedis = true;
};

/// A shop on a PostgreSQL and a Redis of its own, behind two gateways. A trigger writes each fulfillment of
/// an order to the table `fulfillments`.
class Site {
public:
    explicit Site(const SiteOptions& options);

    const std::array<std::uint16_t, 2>& gatewayPorts() const { return m_gatewayPorts; }
    const std::string& paystackKey() const { return m_paystackKey; }

    void crashAndRestart(Victim victim);
    void requireRunning();
    void stopGateways();
    /// Runs statements on a new connection, and gives the last one's first column.
    std::vector<std::string> column(const QString& sql) const;
    /// Leaves the logs and the data behind, and says where.
    QString keepFiles();

private:
    void startServers();
    void createShop(int orders) const;
    QString writeProfile(int gateway, const SiteOptions& options) const;
    void launch(Victim role, const QStringList& command, const char* readyText, int crashSignal);

    QTemporaryDir m_folder;
    std::string m_paystackKey;
    QString m_password;
    std::uint16_t m_postgresPort;
    std::uint16_t m_redisPort;
    std::array<std::uint16_t, 2> m_gatewayPorts;
    std::array<std::unique_ptr<Daemon>, 4> m_daemons; ///< By `Victim`.
};

} // namespace soak
