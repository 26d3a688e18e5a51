#pragma once

#include "models/core/platform_sockets.h"
#include "models/storage/connection.h"

// What the three drivers share. Nothing outside this folder includes it.
namespace chargeonce::storage {

std::unique_ptr<Connection> makePostgresConnection(const DatabaseUrl& url, const ConnectionOptions& options);
std::unique_ptr<Connection> makeMySqlConnection(const DatabaseUrl& url, const ConnectionOptions& options);
std::unique_ptr<Connection> makeSqliteConnection(const DatabaseUrl& url, const ConnectionOptions& options);

/// The server went away, so a new connection may well succeed.
class ConnectionLost : public Failure {
public:
    explicit ConnectionLost(const DatabaseUrl& url);
};

/// `detail` is the database's own wording.
Failure wrongPassword(const DatabaseUrl& url, const Secret& password);
Failure loginRejected(const DatabaseUrl& url, const QString& detail);
Failure unknownDatabase(const DatabaseUrl& url);
Failure badCertificate(const DatabaseUrl& url, const QString& detail);
Failure tlsNotOffered(const DatabaseUrl& url);
Failure unreachableHost(const DatabaseUrl& url, const QString& detail);
Failure silentServer(const DatabaseUrl& url, Duration waited);
Failure lockTimedOut(const DatabaseUrl& url);
Failure noPrivilege(const DatabaseUrl& url, const QString& detail, bool wasChanging);
Failure changeRejected(const DatabaseUrl& url, const QString& detail);
Failure statementRejected(const DatabaseUrl& url, const QString& detail);
Failure databaseInTrouble(const DatabaseUrl& url, const QString& detail);

/// The URL's `sslrootcert`, else the system's bundle.
QString authorityFile(const DatabaseUrl& url);
Duration connectTimeout(const DatabaseUrl& url);

using Deadline = std::chrono::steady_clock::time_point;
Deadline deadlineAfter(Duration duration);

/// False if the deadline passed, or a stop was requested, first.
bool waitForSocket(int socket, platform::Readiness wanted, Deadline deadline,
                   const Cancellation& cancellation);

template <class... Handlers>
struct Overloaded : Handlers... {
    using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

} // namespace chargeonce::storage
