#pragma once

#include "models/core/cancellation.h"
#include "models/core/failure.h"

#include <thread>

namespace chargeonce {

/// Requests a stop once the delay has passed, or when it is destroyed if that is sooner.
class StopTimer {
public:
    StopTimer(std::stop_source source, Duration delay)
        : m_thread([stopped = std::move(source), delay](const std::stop_token& sooner) mutable {
              Cancellation pause;
              pause.follow(sooner);
              std::ignore = attempt([&] { pause.sleep(delay); });
              stopped.request_stop();
          }) {}

private:
    std::jthread m_thread;
};

} // namespace chargeonce
