#include "models/lookup/freshness.h"

#include "models/core/failure.h"

#include <atomic>

namespace chargeonce {
namespace {

constexpr Duration longestTrustedRead = 5s;
constexpr Duration timePerFurtherCharge = 3s;
constexpr int mostReads = 3;

std::atomic<Duration::rep>& skippedTicks() {
    static std::atomic<Duration::rep> ticks = 0;
    return ticks;
}

} // namespace

std::chrono::steady_clock::time_point Freshness::now() {
    return std::chrono::steady_clock::now() + Duration(skippedTicks().load());
}

void Freshness::skipAhead(Duration duration) {
    skippedTicks() += duration.count();
}

void Freshness::allowForCharges(std::size_t count) {
    m_extra += timePerFurtherCharge * static_cast<Duration::rep>(count);
}

void Freshness::include(const Freshness& earlier) {
    m_since = earlier.m_since;
    m_extra += earlier.m_extra;
}

Duration Freshness::age() const {
    return std::chrono::duration_cast<Duration>(now() - m_since);
}

bool Freshness::holds() const {
    return age() <= longestTrustedRead + m_extra;
}

void Freshness::require() const {
    if (!holds()) {
        throw Failure(FailureKind::Busy, tooSlowToTrust);
    }
}

void readUntilFresh(const std::function<bool()>& read) {
    for (int reads = 1; !read(); ++reads) {
        if (reads == mostReads) {
            throw Failure(FailureKind::Busy, tooSlowToTrust);
        }
    }
}

} // namespace chargeonce
