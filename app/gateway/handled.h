#pragma once

#include "app/http/event_server.h"

namespace chargeonce {

/// A request's answer, and what the log and the metrics say of it.
struct Handled {
    std::string_view kind;
    std::optional<ServerResponse> response; ///< Empty if it was cut off.
    QString route;
    std::string_view outcome; ///< The key guard's.
    QString trouble;
};

/// Counts, logs and answers a call, on the loop.
using Conclude = std::function<void(Call&, const Handled&)>;

/// Runs `read`, whose cost grows with the call's body, and hands its result to `next` on the loop. A large
/// body is read on a worker, so that it keeps no other request waiting.
template <class Read, class Next>
void readBody(EventLoop& loop, Call& call, const Read& read, const Next& next) {
    constexpr qsizetype largestOnLoop = 32L * 1024;
    if (call.request().body.size() <= largestOnLoop) {
        next(read());
        return;
    }
    const auto result = std::make_shared<std::optional<std::invoke_result_t<Read>>>();
    loop.offload([read, result] { result->emplace(read()); }, [next, result] { next(std::move(**result)); });
}

} // namespace chargeonce
