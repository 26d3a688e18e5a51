#pragma once

#include "models/delivery/work_queue.h"

#include <variant>

namespace chargeonce {

class HttpClient;
class Session;

/// The part of an attempt that may take long, such as a request or the wait for a lock.
using SlowStep = std::function<AttemptResult(Session&, HttpClient&)>;
/// What a batch made of one lease: its result, or the step that is left to take for it alone.
using AttemptPlan = std::variant<AttemptResult, SlowStep>;

/// Asks for another attempt.
inline AttemptResult attemptFailed(const Failure& failure) {
    return {WorkState::Waiting, "error", failure.message()};
}

} // namespace chargeonce
