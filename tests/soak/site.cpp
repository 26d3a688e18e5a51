#include "tests/soak/site.h"

#include "tests/soak/wire.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QUuid>

#include <libpq-fe.h>
#include <unistd.h>

#include <csignal>

namespace soak {
namespace {

constexpr int startLimitMs = 300'000;
/// This many orders are slow to fulfill, which leaves a second payment time to slip past a missing lock.
constexpr int slowOrders = 100;

constexpr auto schema = R"(
CREATE TABLE orders (id BIGINT PRIMARY KEY, paystack_reference TEXT UNIQUE, customer_email TEXT, amount BIGINT,
  currency TEXT, status TEXT, created_at TIMESTAMPTZ, paid_at TIMESTAMPTZ, payment_data JSONB);
CREATE TABLE processed_webhooks (id SERIAL PRIMARY KEY, event_id VARCHAR(50) UNIQUE NOT NULL,
  event_type VARCHAR(50) NOT NULL, reference VARCHAR(100), processed_at TIMESTAMPTZ NOT NULL DEFAULT now());
INSERT INTO orders SELECT n, 'order_' || n, 'buyer' || n || '@example.com', %2, 'NGN', 'pending', now()
  FROM generate_series(1, %1) AS n;
ANALYZE orders;
CREATE TABLE fulfillments (order_id BIGINT);
CREATE FUNCTION log_fulfillment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.fulfillments VALUES (NEW.id);
  IF mod(NEW.id, %3) = 0 THEN PERFORM pg_sleep(0.05); END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER fulfilled AFTER UPDATE OF status ON orders FOR EACH ROW WHEN (NEW.status = 'fulfilled')
  EXECUTE FUNCTION log_fulfillment();
)";

constexpr auto profile = R"([shop]
url = "postgresql://owner@127.0.0.1:%1/postgres"
writable = true
[paystack]
base_url = "http://127.0.0.1:%2/paystack"
[orders]
amount_unit = "minor"
[gateway]
listen = "127.0.0.1:%3"
upstream = "http://127.0.0.1:%2"
[delivery]
url = "http://127.0.0.1:%2/deliver"
)";

[[noreturn]] void fail(const QString& message) {
    throw std::runtime_error(message.toStdString());
}

QString randomText() {
    return QUuid::createUuid().toString(QUuid::Id128);
}

void writeFile(const QString& path, const QString& text) {
    QFile file(path);
    if (!file.open(QFile::WriteOnly) || file.write(text.toUtf8()) < 0) {
        fail("Cannot write " + path);
    }
}

void runToEnd(const QStringList& command) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(command.first(), command.mid(1));
    if (!process.waitForFinished(startLimitMs) || process.exitCode() != 0) {
        fail(command.join(' ') + " failed. " + process.readAll());
    }
}

/// PostgreSQL refuses to run as root.
QStringList postgresCommand(const char* program) {
    const QDir versions("/usr/lib/postgresql");
    const QString version = versions.entryList(QDir::Dirs, QDir::Name | QDir::Reversed).value(0);
    return QStringList{"setpriv", "--pdeathsig=QUIT"} +
           (geteuid() == 0 ? QStringList{"--reuid=nobody", "--regid=nogroup", "--clear-groups"}
                           : QStringList()) +
           QStringList{versions.filePath(version + "/bin/" + program)};
}

QStringList tiedToUs(const QStringList& command) {
    return QStringList{"setpriv", "--pdeathsig=KILL"} + command;
}

} // namespace

Daemon::Daemon(QStringList command, QString logPath, QByteArray readyText, int crashSignal)
    : m_command(std::move(command)), m_logPath(std::move(logPath)), m_readyText(std::move(readyText)),
      m_crashSignal(crashSignal) {
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(m_logPath, QProcess::Append);
}

QByteArray Daemon::logFrom(qint64 offset) const {
    QFile log(m_logPath);
    return log.open(QFile::ReadOnly) && log.seek(offset) ? log.readAll() : QByteArray();
}

void Daemon::start() {
    const qint64 earlier = QFileInfo(m_logPath).size();
    m_process.start(m_command.first(), m_command.mid(1));
    for (const QDeadlineTimer limit(startLimitMs); !logFrom(earlier).contains(m_readyText);) {
        m_process.waitForFinished(10);
        requireRunning();
        if (limit.hasExpired()) {
            fail(m_command.join(' ') + " did not get ready. " + logFrom(earlier).right(2000));
        }
    }
}

void Daemon::requireRunning() {
    m_process.waitForFinished(0);
    if (m_process.state() == QProcess::NotRunning) {
        fail(m_command.join(' ') + " ended by itself. " +
             logFrom(std::max<qint64>(QFileInfo(m_logPath).size() - 2000, 0)));
    }
}

void Daemon::crash() {
    if (m_process.processId() > 0) {
        ::kill(static_cast<pid_t>(m_process.processId()), m_crashSignal);
        m_process.waitForFinished(startLimitMs);
    }
}

// Not under TMPDIR: when root runs this, PostgreSQL's own user has to reach the folder.
Site::Site(const SiteOptions& options)
    : m_folder("/tmp/chargeonce-soak.XXXXXX"), m_paystackKey("sk_test_" + randomText().toStdString()),
      m_password(randomText()), m_postgresPort(unusedPort()), m_redisPort(unusedPort()),
      m_gatewayPorts{unusedPort(), unusedPort()} {
    for (const char* variable : {"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}) {
        qputenv(variable, m_folder.filePath("home").toUtf8());
    }
    for (const char* variable : {"CHARGEONCE_WEBHOOK_SECRET", "CHARGEONCE_REDIS_PASSWORD"}) {
        qunsetenv(variable);
    }
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    qputenv("PAYSTACK_SECRET_KEY", m_paystackKey.c_str());
    qputenv("CHARGEONCE_DB_PASSWORD", m_password.toUtf8());
    startServers();
    createShop(options.orders);
    for (const Victim gateway : {Victim::FirstGateway, Victim::SecondGateway}) {
        const QStringList command{options.program, "--profile",
                                  writeProfile(static_cast<int>(gateway), options)};
        runToEnd(command + QStringList{"install"});
        launch(gateway, tiedToUs(command + QStringList{"serve"}), "is listening on", SIGKILL);
    }
}

void Site::launch(Victim role, const QStringList& command, const char* readyText, int crashSignal) {
    constexpr std::array logs{"gateway-1.log", "gateway-2.log", "postgres.log", "redis.log"};
    const auto index = static_cast<std::size_t>(role);
    m_daemons.at(index) =
        std::make_unique<Daemon>(command, m_folder.filePath(logs.at(index)), readyText, crashSignal);
    m_daemons.at(index)->start();
}

void Site::startServers() {
    const QString passwordFile = m_folder.filePath("password");
    const QString data = m_folder.filePath("postgres");
    writeFile(passwordFile, m_password);
    if (geteuid() == 0) {
        runToEnd({"chown", "-R", "nobody:nogroup", m_folder.path()});
    }
    runToEnd(postgresCommand("initdb") + QStringList{"-D", data, "-U", "owner", "--pwfile", passwordFile,
                                                     "-A", "scram-sha-256", "-E", "UTF8", "--locale=C",
                                                     "--no-sync"});
    // SIGQUIT drops whatever has not left PostgreSQL's memory, and it recovers from its log as after a crash.
    // The machine stays up, so fsync would only cost time.
    launch(Victim::Postgres,
           postgresCommand("postgres") + QStringList{"-D", data, "-h", "127.0.0.1", "-k", "", "-p",
                                                     QString::number(m_postgresPort), "--fsync=off",
                                                     "--max_connections=300", "--shared_buffers=512MB"},
           "ready to accept connections", SIGQUIT);
    launch(Victim::Redis,
           tiedToUs({"redis-server", "--bind", "127.0.0.1", "--port", QString::number(m_redisPort), "--dir",
                     m_folder.path(), "--appendonly", "yes", "--appendfsync", "always", "--save", ""}),
           "Ready to accept connections", SIGKILL);
}

void Site::createShop(int orders) const {
    const int slowEvery = paidTwiceEvery * std::max(1, orders / paidTwiceEvery / slowOrders);
    column(QString(schema).arg(orders).arg(priceMinor).arg(slowEvery));
}

QString Site::writeProfile(int gateway, const SiteOptions& options) const {
    QString path = m_folder.filePath(QString("gateway-%1.toml").arg(gateway + 1));
    const QString keys = QString("[keys]\nstore = \"redis://127.0.0.1:%1\"\n").arg(m_redisPort);
    writeFile(path,
              QString(profile).arg(m_postgresPort).arg(options.upstreamPort).arg(m_gatewayPorts.at(gateway)) +
                  (options.keepsKeysInRedis ? keys : QString()));
    return path;
}

void Site::crashAndRestart(Victim victim) {
    Daemon& daemon = *m_daemons.at(static_cast<std::size_t>(victim));
    daemon.requireRunning();
    daemon.crash();
    daemon.start();
}

void Site::requireRunning() {
    for (const auto& daemon : m_daemons) {
        daemon->requireRunning();
    }
}

void Site::stopGateways() {
    for (const Victim gateway : {Victim::FirstGateway, Victim::SecondGateway}) {
        m_daemons.at(static_cast<std::size_t>(gateway))->crash();
    }
}

std::vector<std::string> Site::column(const QString& sql) const {
    const QString settings = QString("host=127.0.0.1 port=%1 dbname=postgres user=owner password=%2")
                                 .arg(m_postgresPort)
                                 .arg(m_password);
    const std::unique_ptr<PGconn, decltype(&PQfinish)> link(PQconnectdb(settings.toUtf8()), &PQfinish);
    const std::unique_ptr<PGresult, decltype(&PQclear)> reply(PQexec(link.get(), sql.toUtf8()), &PQclear);
    if (const auto status = PQresultStatus(reply.get());
        status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
        fail(PQerrorMessage(link.get()));
    }
    std::vector<std::string> cells(PQntuples(reply.get()));
    for (int row = 0; std::string & cell : cells) {
        cell = PQgetvalue(reply.get(), row++, 0);
    }
    return cells;
}

QString Site::keepFiles() {
    m_folder.setAutoRemove(false);
    return m_folder.path();
}

} // namespace soak
