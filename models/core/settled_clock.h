#pragma once

#include "models/core/moment.h"

#include <functional>

namespace chargeonce {

/// The time of day, except that a jump is believed only once it has lasted an hour.
class SettledClock {
public:
    /// `elapsed` comes from a clock that never jumps.
    Moment read(Moment timeOfDay, Duration elapsed);
    bool isIgnoringJump() const { return m_jumpedAt.has_value(); }

private:
    std::optional<Moment> m_origin;
    std::optional<Duration> m_jumpedAt;
};

/// From here on `currentTime` reads a `SettledClock`. It is for a process that expires keys and schedules
/// work unattended, where a clock that is wrong for a moment would run a key twice. Call it before any thread
/// starts. `warn` is given a sentence, on any thread, at each jump.
void settleClock(std::function<void(const QString&)> warn);

} // namespace chargeonce
