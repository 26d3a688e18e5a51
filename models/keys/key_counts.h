#pragma once

#include "models/core/moment.h"

namespace chargeonce {

struct KeyCounts {
    std::int64_t hits = 0;       ///< Answered with the stored response.
    std::int64_t misses = 0;     ///< Claimed and run.
    std::int64_t conflicts = 0;  ///< Turned away because the first request had no result yet (409).
    std::int64_t mismatches = 0; ///< The key came again with another request or caller (422).

    /// Hits as a share of hits and misses, from 0 to 1. Empty where there were neither.
    std::optional<double> hitRate() const {
        if (hits + misses == 0) {
            return std::nullopt;
        }
        return static_cast<double>(hits) / static_cast<double>(hits + misses);
    }
    KeyCounts& operator+=(const KeyCounts& other) {
        hits += other.hits;
        misses += other.misses;
        conflicts += other.conflicts;
        mismatches += other.mismatches;
        return *this;
    }
    friend bool operator==(const KeyCounts&, const KeyCounts&) = default;
};

struct KeyBucket {
    Period period;
    std::optional<KeyCounts> counts; ///< Empty where nothing was recorded: a gap, and not a zero.

    friend bool operator==(const KeyBucket&, const KeyBucket&) = default;
};

struct KeySeries {
    std::vector<KeyBucket> buckets; ///< Oldest first, end to end.
    KeyCounts total;

    friend bool operator==(const KeySeries&, const KeySeries&) = default;
};

} // namespace chargeonce
