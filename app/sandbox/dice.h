#pragma once

#include "models/core/moment.h"

#include <random>

namespace chargeonce {

/// Seeded chance, so that every demo tells much the same story.
class Dice {
public:
    explicit Dice(unsigned seed) : m_engine(seed) {}

    double fraction() { return std::uniform_real_distribution<>()(m_engine); }
    bool chance(double probability) { return fraction() < probability; }
    /// Both ends included.
    std::int64_t between(std::int64_t low, std::int64_t high) {
        return std::uniform_int_distribution<std::int64_t>(low, high)(m_engine);
    }
    Duration between(Duration low, Duration high) { return Duration(between(low.count(), high.count())); }
    /// An index below `size`. Small ones come up most, as best sellers and regular customers do.
    std::size_t favouring(std::size_t size) {
        const double draw = fraction();
        return static_cast<std::size_t>(draw * std::sqrt(draw) * static_cast<double>(size));
    }

private:
    std::mt19937 m_engine;
};

} // namespace chargeonce
