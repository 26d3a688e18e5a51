#include "models/paystack/pacer.h"

namespace chargeonce {
namespace {

constexpr Duration window = 1min;

int backgroundShare(int limitPerMinute) {
    return std::max(1, limitPerMinute / 4);
}

} // namespace

Pacer::Pacer(Mode mode)
    : m_mode(mode), m_general{.limitPerMinute = mode == Mode::Live ? 600 : 100},
      m_verify{.limitPerMinute = 3000} {}

Pacer::Budget& Pacer::budgetFor(Endpoint endpoint) {
    return endpoint == Endpoint::Verify && m_mode == Mode::Live ? m_verify : m_general;
}

Duration Pacer::reserve(Endpoint endpoint, Priority priority, Instant now) {
    const std::scoped_lock lock(m_mutex);
    Budget& budget = budgetFor(endpoint);
    while (!budget.sent.empty() && budget.sent.front() + window <= now) {
        budget.sent.pop_front();
    }
    Instant earliest = budget.refusedUntil;
    if (priority == Priority::Background) {
        earliest = std::max(earliest, budget.scarceUntil);
        if (std::ssize(budget.sent) >= backgroundShare(budget.limitPerMinute)) {
            earliest = std::max(earliest, budget.sent.front() + window);
        }
    }
    if (earliest > now) {
        return std::chrono::ceil<Duration>(earliest - now);
    }
    budget.sent.push_back(now);
    return 0s;
}

void Pacer::observe(Endpoint endpoint, const RateReport& report, Instant now) {
    const std::scoped_lock lock(m_mutex);
    Budget& budget = budgetFor(endpoint);
    if (report.limit.value_or(0) > 0) {
        budget.limitPerMinute = *report.limit;
    }
    const Instant resetAt = now + std::clamp<Duration>(report.reset.value_or(5s), 1s, 5min);
    if (report.wasRefused) {
        budget.refusedUntil = resetAt;
    } else if (report.remaining && *report.remaining < backgroundShare(budget.limitPerMinute)) {
        // Someone else, likely the checkout, is using the budget: leave it the rest.
        budget.scarceUntil = resetAt;
    }
}

Duration Pacer::backgroundSpacing() {
    const std::scoped_lock lock(m_mutex);
    return window / backgroundShare(m_general.limitPerMinute);
}

} // namespace chargeonce
