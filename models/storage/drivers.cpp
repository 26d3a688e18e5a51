#include "models/storage/drivers.h"

namespace chargeonce::storage {
namespace {

QString named(const DatabaseUrl& url) {
    return fill(url.dialect == Dialect::Sqlite ? "%1 file %2" : "%1 database at %2", url.dialect,
                url.place());
}

QString login(const DatabaseUrl& url) {
    return url.user.isEmpty() ? "this login" : fill("\"%1\"", url.user);
}

} // namespace

ConnectionLost::ConnectionLost(const DatabaseUrl& url)
    : Failure(FailureKind::Unreachable,
              fill("The connection to the %1 was lost. Check the server and the network, then try again.",
                   named(url))) {}

Failure wrongPassword(const DatabaseUrl& url, const Secret& password) {
    return {FailureKind::Invalid,
            fill(password.isEmpty()
                     ? "The %1 needs a password for %2. Save it in the keychain by connecting from the "
                       "console, or set CHARGEONCE_DB_PASSWORD."
                     : "The %1 did not accept the password for %2. Check the user name and the password, "
                       "which comes from the keychain or CHARGEONCE_DB_PASSWORD.",
                 named(url), login(url))};
}

Failure loginRejected(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Invalid, fill("The %1 does not let %2 in (%3). Ask its administrator to allow this "
                                       "login from this machine.",
                                       named(url), login(url), detail)};
}

Failure unknownDatabase(const DatabaseUrl& url) {
    return {FailureKind::Invalid,
            fill("The %1 server at %2 has no database \"%3\" that %4 may open. Check the name at the end of "
                 "the URL.",
                 url.dialect, url.host, url.database, login(url))};
}

Failure badCertificate(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Invalid,
            fill("The certificate of the %1 could not be verified (%2). Use the host name it was issued for, "
                 "and add sslrootcert=/path/to/ca.pem to the URL if your provider has its own authority.",
                 named(url), detail)};
}

Failure tlsNotOffered(const DatabaseUrl& url) {
    return {FailureKind::Invalid,
            fill("The %1 does not offer TLS. Turn TLS on at the server or, on a network "
                 "you trust, add sslmode=disable to the URL.",
                 named(url))};
}

Failure unreachableHost(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Unreachable, fill("Cannot reach the %1 (%2). Check the host and port, and that the "
                                           "server is running and accepts connections from this machine.",
                                           named(url), detail)};
}

Failure silentServer(const DatabaseUrl& url, Duration waited) {
    return {FailureKind::Unreachable,
            fill("The %1 did not answer for %2. Check the host and port, the network and the server's load.",
                 named(url), durationText(waited))};
}

Failure lockTimedOut(const DatabaseUrl& url) {
    return {FailureKind::Busy, fill("Something else is holding a lock in the %1. Nothing was changed; try "
                                    "again in a moment.",
                                    named(url))};
}

Failure noPrivilege(const DatabaseUrl& url, const QString& detail, bool wasChanging) {
    if (wasChanging) {
        return {FailureKind::Refused, fill("The %1 does not let %2 make this change (%3). Connect to the "
                                           "primary database with a login that may write.",
                                           named(url), login(url), detail)};
    }
    return {FailureKind::Invalid,
            fill("The %1 does not let %2 read this (%3). Ask its administrator to grant "
                 "SELECT, or use another login.",
                 named(url), login(url), detail)};
}

Failure changeRejected(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Refused, fill("The %1 refused the change (%2). Check the table's constraints and "
                                       "triggers against the profile's mapping.",
                                       named(url), detail)};
}

Failure statementRejected(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Invalid, fill("The %1 could not run a statement (%2). Check that the profile's "
                                       "tables and columns match the database.",
                                       named(url), detail)};
}

Failure databaseInTrouble(const DatabaseUrl& url, const QString& detail) {
    return {FailureKind::Unreachable,
            fill("The %1 could not do the work (%2). Check its load and disk space, then try again.",
                 named(url), detail)};
}

QString authorityFile(const DatabaseUrl& url) {
    const QString chosen = url.option("sslrootcert");
    return chosen.isEmpty() || chosen == "system" ? "/etc/ssl/certs/ca-certificates.crt" : chosen;
}

Duration connectTimeout(const DatabaseUrl& url) {
    const int seconds = url.option("connect_timeout").toInt();
    return seconds > 0 ? std::chrono::seconds(seconds) : 10s;
}

Deadline deadlineAfter(Duration duration) {
    return std::chrono::steady_clock::now() + duration;
}

std::optional<Failure> awaitSocket(const DatabaseUrl& url, int socket, platform::Readiness wanted,
                                   Duration limit, const Cancellation& cancellation,
                                   const Cancellation& afterGrace) {
    constexpr Duration grace = 1s;
    const auto startedAt = std::chrono::steady_clock::now();
    while (!cancellation.isRequested()) {
        if (platform::becomesReady(socket, wanted, stopCheckInterval)) {
            return std::nullopt;
        }
        const auto waited = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - startedAt);
        if (waited >= limit || (waited >= grace && afterGrace.isRequested())) {
            return silentServer(url, waited);
        }
    }
    return attempt([&] { cancellation.check(); }).error();
}

} // namespace chargeonce::storage
