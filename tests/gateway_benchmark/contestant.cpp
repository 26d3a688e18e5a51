#include "tests/gateway_benchmark/contestant.h"

#include "models/profile/profile_file.h"

#include <QTcpServer>
#include <QTcpSocket>

namespace chargeonce::test {
namespace {

constexpr auto gatewayProgram = CHARGEONCE_BIN_DIR "/chargeonce-cli";

QUrl freeAddress() {
    QTcpServer finder;
    finder.listen(QHostAddress::LocalHost);
    return {fill("http://127.0.0.1:%1", finder.serverPort())};
}

Score medianOf(std::vector<Score>& rounds) {
    std::ranges::sort(rounds, {}, &Score::perSecond);
    return rounds.at(rounds.size() / 2);
}

QString textOf(const Score& score) {
    return fill("%1/s (%2 us of CPU each)", qRound(score.perSecond),
                QString::number(score.cpuMicroseconds, 'f', 1));
}

} // namespace

Contestant::Contestant(Setup setup) : m_url(freeAddress()) {
    Profile& profile = setup.profile;
    profile.path = m_folder.filePath("shop.toml");
    profile.gateway.listen = m_url.authority();
    saveProfile(profile);
    const std::map<QString, QString> secrets{
        {"CHARGEONCE_DB_PASSWORD", setup.credentials.databasePassword.reveal()},
        {"PAYSTACK_SECRET_KEY", setup.credentials.paystackKey.reveal()}};
    if (profile.writable) {
        start(gatewayProgram, {"--profile", profile.path, "install"}, secrets);
        if (!m_process.waitForFinished() || m_process.exitCode() != 0) {
            failToStart();
        }
    }
    start(gatewayProgram, {"--profile", profile.path, "serve"}, secrets);
    awaitListening();
}

Contestant::Contestant(const QString& script, const std::map<QString, QString>& variables)
    : m_url(freeAddress()) {
    auto all = variables;
    all.insert({{"PORT", toText(m_url.port())}, {"NODE_ENV", "production"}});
    start("node", {qEnvironmentVariable("CHARGEONCE_PEERS") + '/' + script}, all);
    awaitListening();
}

Contestant::~Contestant() {
    m_process.kill();
    m_process.waitForFinished();
}

void Contestant::start(const QString& program, const QStringList& arguments,
                       const std::map<QString, QString>& variables) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : variables) {
        environment.insert(name, value);
    }
    m_process.setProcessEnvironment(environment);
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(m_folder.filePath("log"));
    m_process.start(program, arguments);
}

void Contestant::awaitListening() {
    while (m_process.state() != QProcess::NotRunning && !m_process.waitForFinished(50)) {
        QTcpSocket socket;
        socket.connectToHost(m_url.host(), m_url.port());
        if (socket.waitForConnected()) {
            return;
        }
    }
    failToStart();
}

void Contestant::failToStart() const {
    QFile log(m_folder.filePath("log"));
    log.open(QFile::ReadOnly);
    throw Failure(FailureKind::Invalid,
                  fill("%1 did not start. %2", m_process.program(), QString(log.readAll())));
}

double Contestant::cpuSeconds() const {
    clockid_t clock{};
    timespec used{};
    clock_getcpuclockid(static_cast<pid_t>(m_process.processId()), &clock);
    clock_gettime(clock, &used);
    return std::chrono::duration<double>(std::chrono::seconds(used.tv_sec) +
                                         std::chrono::nanoseconds(used.tv_nsec))
        .count();
}

void report(const QString& work, std::vector<Score> ours, std::vector<Score> peer) {
    const Score own = medianOf(ours);
    QString figures = textOf(own);
    if (!peer.empty()) {
        const Score other = medianOf(peer);
        figures +=
            fill(", peer %1: %2x", textOf(other), QString::number(own.perSecond / other.perSecond, 'f', 1));
    }
    report(work, figures);
}

void report(const QString& work, const QString& figures) {
    std::puts(qUtf8Printable(work.leftJustified(58) + figures));
    std::fflush(stdout);
}

} // namespace chargeonce::test
