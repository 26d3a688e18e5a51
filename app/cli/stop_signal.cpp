#include "app/cli/stop_signal.h"

#include "app/cli/terminal.h"
#include "models/core/cancellation.h"
#include "models/core/failure.h"
#include "models/core/platform_process.h"

#include <cstdlib>

namespace chargeonce::cli {
namespace {

constexpr Duration pollInterval = 100ms;
/// Ending a process takes a moment too.
constexpr Duration exitMargin = 1s;

} // namespace

StopSignal::StopSignal(Duration limit)
    : m_thread([this, limit](const std::stop_token& stop) { watch(limit, stop); }) {}

void StopSignal::watch(Duration limit, const std::stop_token& stop) {
    while (!platform::awaitStopSignal(pollInterval)) {
        if (stop.stop_requested()) {
            return;
        }
    }
    if (m_isServing) {
        m_received.count_down();
        Cancellation pause;
        pause.follow(stop);
        if (!attempt([&] { pause.sleep(limit - exitMargin); })) {
            return;
        }
        if (platform::errorsAreBeingRead()) {
            printError("Stopped while Paystack or a store was still silent. The next start carries on.");
        }
    }
    std::_Exit(EXIT_SUCCESS);
}

} // namespace chargeonce::cli
