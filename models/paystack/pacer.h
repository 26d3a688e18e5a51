#pragma once

#include "models/core/cancellation.h"
#include "models/profile/profile.h"

#include <deque>
#include <mutex>

namespace chargeonce {

enum class Priority {
    Person,     ///< Someone is waiting: goes at once.
    Background, ///< Keeps to a quarter of the rate limit, which the shop's checkout shares.
};

/// Paystack counts verify apart from its other endpoints in live mode.
enum class Endpoint { General, Verify };

struct RateReport {
    std::optional<int> limit;
    std::optional<int> remaining;
    std::optional<Duration> reset;
    bool wasRefused = false;
};

/// Shares one rate limit between all the threads of a process.
class Pacer {
public:
    using Instant = std::chrono::steady_clock::time_point;

    explicit Pacer(Mode mode);

    /// Counts a request and gives zero, or gives how long to wait before asking again.
    Duration reserve(Endpoint endpoint, Priority priority, Instant now);
    void observe(Endpoint endpoint, const RateReport& report, Instant now);
    /// The gap between background requests that can be kept up for ever.
    Duration backgroundSpacing();

private:
    struct Budget {
        int limitPerMinute = 0;
        std::deque<Instant> sent;
        Instant refusedUntil;
        Instant scarceUntil;
    };
    Budget& budgetFor(Endpoint endpoint);

    std::mutex m_mutex;
    Mode m_mode;
    Budget m_general;
    Budget m_verify;
};

} // namespace chargeonce
