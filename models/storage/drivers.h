#pragma once

#include "models/core/platform_sockets.h"
#include "models/storage/connection.h"

#include <future>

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

constexpr Duration stopCheckInterval = 25ms;

/// Gives why it stopped waiting, unless the socket became ready within `limit`. A stop of `afterGrace` still
/// leaves the server a second, which is for the answer to a COMMIT.
std::optional<Failure> awaitSocket(const DatabaseUrl& url, int socket, platform::Readiness wanted,
                                   Duration limit, const Cancellation& cancellation,
                                   const Cancellation& afterGrace = Cancellation::never());

/// Runs a call that nothing can interrupt, such as a name lookup, on a thread of its own, and leaves it there
/// if the deadline passes or a stop is requested first. So `call` must own all that it uses.
template <class Call>
std::optional<std::invoke_result_t<Call>> runAbandonably(Call call, Deadline deadline,
                                                         const Cancellation& cancellation) {
    std::packaged_task<std::invoke_result_t<Call>()> task(std::move(call));
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    while (result.wait_for(stopCheckInterval) != std::future_status::ready) {
        cancellation.check();
        if (std::chrono::steady_clock::now() >= deadline) {
            return std::nullopt;
        }
    }
    return result.get();
}

template <class... Handlers>
struct Overloaded : Handlers... {
    using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

} // namespace chargeonce::storage
