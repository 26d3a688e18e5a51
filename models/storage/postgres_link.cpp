#include "models/storage/postgres_link.h"

#include <QRegularExpression>

namespace chargeonce::storage {
namespace {

std::map<std::string, QByteArray> settingsFor(const DatabaseUrl& url, const Secret& password) {
    static const std::map<TlsMode, QByteArray> modes{{TlsMode::Off, "disable"},
                                                     {TlsMode::IfOffered, "prefer"},
                                                     {TlsMode::Encrypted, "require"},
                                                     {TlsMode::VerifiedAuthority, "verify-ca"},
                                                     {TlsMode::VerifiedHost, "verify-full"}};
    std::map<std::string, QByteArray> settings{
        {"host", url.host.toUtf8()},        {"port", QByteArray::number(url.port)},
        {"dbname", url.database.toUtf8()},  {"user", url.user.toUtf8()},
        {"password", password.reveal()},    {"client_encoding", "UTF8"},
        {"application_name", "chargeonce"}, {"gssencmode", "disable"},
        {"keepalives_idle", "30"},          {"keepalives_interval", "5"},
        {"keepalives_count", "3"},          {"tcp_user_timeout", "20000"}};
    for (const auto& [name, value] : url.options) {
        settings[name.toStdString()] = value.toUtf8();
    }
    settings.erase("schema");
    settings["sslmode"] = modes.at(url.tlsMode());
    if (url.tlsMode() >= TlsMode::VerifiedAuthority || settings.contains("sslrootcert")) {
        settings["sslrootcert"] = authorityFile(url).toUtf8();
    }
    return settings;
}

/// libpq gives a failed login only as text, and a pooler words its refusals differently from the server.
Failure loginFailure(PGconn* link, const DatabaseUrl& url, const Secret& password) {
    static const QRegularExpression preamble(R"(^connection to server .*? failed: (\w+:  \w{5}: )?)");
    const QString message = toText(PQerrorMessage(link));
    const QString detail = message.section('\n', 0, 0).remove(preamble).simplified();
    const auto says = [&](const char* pattern) { return message.contains(QRegularExpression(pattern)); };

    if (PQconnectionNeedsPassword(link) != 0 || says(" 28P01: |(password|SASL) authentication failed")) {
        return wrongPassword(url, password);
    }
    if (says(" 3D000: |no such database|database \".*\" does not exist")) {
        return unknownDatabase(url);
    }
    if (says(" 28000: | 42501: |no such user|not allowed")) {
        return loginRejected(url, detail);
    }
    if (says("does not support SSL")) {
        return tlsNotOffered(url);
    }
    return says("certificate") ? badCertificate(url, detail) : unreachableHost(url, detail);
}

/// It looks the host's name up, which blocks.
PostgresLink startConnecting(const std::map<std::string, QByteArray>& settings) {
    std::vector<const char*> names;
    std::vector<const char*> values;
    for (const auto& [name, value] : settings) {
        names.push_back(name.c_str());
        values.push_back(value.constData());
    }
    names.push_back(nullptr);
    values.push_back(nullptr);
    return {PQconnectStartParams(names.data(), values.data(), 0), &PQfinish};
}

} // namespace

PostgresLink connectToPostgres(const DatabaseUrl& url, const Secret& password,
                               const Cancellation& cancellation) {
    const Deadline deadline = deadlineAfter(connectTimeout(url));
    auto started =
        runAbandonably([settings = settingsFor(url, password)] { return startConnecting(settings); },
                       deadline, cancellation);
    if (!started) {
        throw silentServer(url, connectTimeout(url));
    }
    PostgresLink link = std::move(*started);
    PQsetErrorVerbosity(link.get(), PQERRORS_VERBOSE); // Puts the error's code in its text.
    PQsetNoticeProcessor(link.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);

    auto state = PQstatus(link.get()) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK) {
        if (state == PGRES_POLLING_FAILED) {
            throw loginFailure(link.get(), url, password);
        }
        const bool isReading = state == PGRES_POLLING_READING;
        const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
        if (awaitSocket(url, PQsocket(link.get()), {.toRead = isReading, .toWrite = !isReading}, left,
                        cancellation)) {
            cancellation.check();
            throw silentServer(url, connectTimeout(url));
        }
        state = PQconnectPoll(link.get());
    }
    if (PQsetnonblocking(link.get(), 1) != 0 || PQenterPipelineMode(link.get()) == 0) {
        throw ConnectionLost(url);
    }
    return link;
}

void stopStatement(PGconn* link) {
    // The request opens a connection of its own and blocks, so a dead server must not be waited for.
    const auto request = [handle = PQgetCancel(link)] {
        std::array<char, 256> error{};
        const int wasSent = PQcancel(handle, error.data(), static_cast<int>(error.size()));
        PQfreeCancel(handle);
        return wasSent;
    };
    runAbandonably(request, deadlineAfter(500ms), Cancellation::never());
}

} // namespace chargeonce::storage
