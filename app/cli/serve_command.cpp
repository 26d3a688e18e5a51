#include "app/cli/commands.h"
#include "app/cli/stop_signals.h"
#include "app/gateway/gateway.h"
#include "models/core/settled_clock.h"

#include <poll.h>
#include <sys/resource.h>

namespace chargeonce::cli {
namespace {

/// Drops lines while nobody reads standard error: a full pipe must not stop the shop.
void logLine(const QString& line) {
    static std::mutex mutex;
    static std::int64_t dropped = 0;
    QString text = fill("%1 %2\n", isoText(currentTime()), neutralised(line));
    const std::scoped_lock lock(mutex);
    if (pollfd errors{fileno(stderr), POLLOUT, 0}; poll(&errors, 1, 0) != 1) {
        ++dropped;
        return;
    }
    if (dropped > 0) {
        text += fill("%1 Dropped %2 while the log was not being read.\n", isoText(currentTime()),
                     counted(std::exchange(dropped, 0), "line"));
    }
    std::fputs(text.toUtf8().constData(), stderr);
}

/// The usual 1,024 are fewer than the gateway's connections need.
void allowAllDescriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

void runServe(Invocation& call, Report& /*report*/) {
    settleClock(logLine);
    const StopSignals stopSignals;
    std::signal(SIGPIPE, SIG_IGN);
    allowAllDescriptors();
    const Gateway gateway(call.session().setup(), {.log = logLine});

    Report started;
    const QString metrics = gateway.metricsUrl().toString();
    started.json = {{"url", gateway.url().toString()},
                    {"metrics_url", metrics.isEmpty() ? QJsonValue() : QJsonValue(metrics)}};
    started.text.line(fill("The gateway is listening on %1.", gateway.url().toString()));
    started.text.line(metrics.isEmpty() ? QString() : fill("Metrics are at %1.", metrics));
    started.print(call.has("json"));

    stopSignals.wait();
    logLine("Stopping, once the requests under way are answered.");
}

} // namespace chargeonce::cli
