#pragma once

#include "models/core/moment.h"

#include <atomic>
#include <latch>
#include <thread>

namespace chargeonce::cli {

/// Takes the signals that stop `serve`, and ends the process if it is still there `limit` after one. Not
/// every wait can be interrupted, and the gateway may be killed at any instant. The signals must be held.
class StopSignal {
public:
    explicit StopSignal(Duration limit);

    /// Until this is called nothing has been accepted, so a signal ends the process at once.
    void markServing() { m_isServing = true; }
    void await() const { m_received.wait(); }

private:
    void watch(Duration limit, const std::stop_token& stop);

    std::atomic<bool> m_isServing = false;
    std::latch m_received{1};
    std::jthread m_thread;
};

} // namespace chargeonce::cli
