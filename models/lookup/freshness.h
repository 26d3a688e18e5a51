#pragma once

#include "models/core/moment.h"

#include <functional>

namespace chargeonce {

/// How long ago the reads that a change rests on began. A rate limit, a lock or a slow peer can put a minute
/// between a read and the change, so every change calls `require` as its last step before it leaves.
class Freshness {
public:
    /// Each further charge takes requests of its own, and so gets more time.
    void allowForCharges(std::size_t count);
    /// The change also rests on reads that began before these.
    void include(const Freshness& earlier);

    Duration age() const;
    bool holds() const;
    /// Throws a `Busy` failure unless it holds.
    void require() const;

    /// Ages every read at once, which spares a test the wait.
    static void skipAhead(Duration duration);

private:
    static std::chrono::steady_clock::time_point now();

    std::chrono::steady_clock::time_point m_since = now();
    Duration m_extra{};
};

/// Repeats `read` until it says that it is fresh, or leads to no change. After a few tries it throws as
/// `Freshness::require` does.
void readUntilFresh(const std::function<bool()>& read);

constexpr auto tooSlowToTrust = "Nothing was sent: Paystack or the database was so slow that what had been "
                                "read was out of date. Try again shortly.";

} // namespace chargeonce
