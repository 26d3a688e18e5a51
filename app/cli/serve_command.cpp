#include "app/cli/commands.h"
#include "app/cli/log_writer.h"
#include "app/cli/stop_signal.h"
#include "app/gateway/gateway.h"
#include "models/core/platform_process.h"
#include "models/core/settled_clock.h"

namespace chargeonce::cli {

void runServe(Invocation& call, Report& /*report*/) {
    settleClock(printError);
    platform::holdStopSignals();
    platform::ignoreBrokenPipes();
    platform::allowAllDescriptors();
    const Setup& setup = call.session().setup();
    StopSignal stop(Gateway::stopLimit(setup.profile));
    LogWriter log;
    const Gateway gateway(setup, {.log = [&log](const QString& line) { log.add(line); }});
    stop.markServing();

    Report started;
    const QString metrics = gateway.metricsUrl().toString();
    started.json = {{"url", gateway.url().toString()},
                    {"metrics_url", metrics.isEmpty() ? QJsonValue() : QJsonValue(metrics)}};
    started.text.line(fill("The gateway is listening on %1.", gateway.url().toString()));
    started.text.line(metrics.isEmpty() ? QString() : fill("Metrics are at %1.", metrics));
    call.nameWorkspace(started);
    started.print(call.has("json"));

    stop.await();
    log.add("Stopping, once the requests under way are answered.");
}

} // namespace chargeonce::cli
