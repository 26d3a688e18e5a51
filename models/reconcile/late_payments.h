#pragma once

#include "models/core/moment.h"
#include "models/core/progress.h"

// Paystack lists charges by when they were initialised, and an abandoned one can be paid at any time.
namespace chargeonce {

class Session;
class Workspace;

/// A review copies every charge that was initialised within this of its period.
constexpr Duration copiedAroundPeriod = std::chrono::days(31);

inline Period copiedFor(Period period) {
    return {period.from - copiedAroundPeriod, period.to + copiedAroundPeriod};
}

/// Stores the charges that were initialised before that, and paid in the period or since.
void copyLatePayments(Session& session, Period period, const Progress& progress);

/// How far back that search has got for the period. Empty if it reached the account's first charge.
std::optional<Moment> latePaymentsBound(Workspace workspace, Period period);

} // namespace chargeonce
