#include "models/core/settled_clock.h"

#include "models/core/text.h"

#include <mutex>

namespace chargeonce {
namespace {

constexpr Duration smallestJump = 5min;
constexpr Duration believedAfter = 1h;

struct Settling {
    std::function<void(const QString&)> warn;
    std::mutex mutex;
    SettledClock clock;
};
std::unique_ptr<Settling> settling;

Moment timeOfDay() {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

/// Unlike the steady clock, this counts the time that the machine sleeps.
Duration sinceBoot() {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (time.tv_sec * 1s) + Duration(time.tv_nsec / 1000);
}

} // namespace

Moment SettledClock::read(Moment timeOfDay, Duration elapsed) {
    const Moment origin = timeOfDay - elapsed;
    if (std::chrono::abs(origin - m_origin.value_or(origin)) >= smallestJump) {
        m_jumpedAt = m_jumpedAt.value_or(elapsed);
        if (elapsed - *m_jumpedAt < believedAfter) {
            return *m_origin + elapsed;
        }
    }
    m_origin = origin;
    m_jumpedAt.reset();
    return timeOfDay;
}

void settleClock(std::function<void(const QString&)> warn) {
    settling = std::make_unique<Settling>();
    settling->warn = std::move(warn);
}

Moment currentTime() {
    if (!settling) {
        return timeOfDay();
    }
    std::unique_lock lock(settling->mutex);
    const bool wasIgnoring = settling->clock.isIgnoringJump();
    const Moment shown = timeOfDay();
    const Moment settled = settling->clock.read(shown, sinceBoot());
    lock.unlock();
    if (settled != shown && !wasIgnoring) {
        settling->warn(
            fill("The clock has jumped to %1. That is believed once it has lasted an hour, or after a "
                 "restart.",
                 isoText(shown)));
    }
    return settled;
}

} // namespace chargeonce
