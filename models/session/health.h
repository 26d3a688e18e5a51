#pragma once

#include "models/core/failure.h"
#include "models/core/moment.h"

namespace chargeonce {

struct SourceHealth {
    std::optional<Moment> readAt;   ///< When it last answered in full; empty before the first time.
    std::optional<Failure> failure; ///< Why the latest try failed.
    QString activity;               ///< Long work under way, in words; else empty.
    QString note;                   ///< Such as a replica's lag, or the period covered.

    bool isFresh(Moment now) const { return readAt && !failure && std::chrono::abs(now - *readAt) < 2min; }
};

struct Health {
    SourceHealth shop;
    SourceHealth paystack;
    SourceHealth rules;     ///< Read when everything from both sources has been judged.
    QStringList notChecked; ///< Gaps, in sentences: each could hide a finding.
    QStringList notes;      ///< What the shop simply does not have.

    bool isCurrent(Moment now) const {
        return shop.isFresh(now) && paystack.isFresh(now) && rules.isFresh(now);
    }
    /// Only then may a page without alerts say that all is clear.
    bool isComplete(Moment now) const { return isCurrent(now) && notChecked.isEmpty(); }
};

} // namespace chargeonce
