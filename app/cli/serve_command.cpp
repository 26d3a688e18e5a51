#include "app/cli/commands.h"
#include "app/cli/log_writer.h"
#include "app/cli/stop_signals.h"
#include "app/gateway/gateway.h"
#include "models/core/settled_clock.h"

#include <sys/resource.h>

namespace chargeonce::cli {
namespace {

/// The usual 1,024 are fewer than the gateway's connections need.
void allowAllDescriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

void runServe(Invocation& call, Report& /*report*/) {
    settleClock(printError);
    const StopSignals stopSignals;
    std::signal(SIGPIPE, SIG_IGN);
    allowAllDescriptors();
    LogWriter log;
    const Gateway gateway(call.session().setup(), {.log = [&log](const QString& line) { log.add(line); }});

    Report started;
    const QString metrics = gateway.metricsUrl().toString();
    started.json = {{"url", gateway.url().toString()},
                    {"metrics_url", metrics.isEmpty() ? QJsonValue() : QJsonValue(metrics)}};
    started.text.line(fill("The gateway is listening on %1.", gateway.url().toString()));
    started.text.line(metrics.isEmpty() ? QString() : fill("Metrics are at %1.", metrics));
    started.print(call.has("json"));

    stopSignals.wait();
    log.add("Stopping, once the requests under way are answered.");
}

} // namespace chargeonce::cli
