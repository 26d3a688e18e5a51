#pragma once

#include "models/domain/eligibility.h"
#include "models/shop/shop.h"

#include <span>

namespace chargeonce {

class Session;

struct ReportedCharge {
    Charge charge;
    QByteArray json; ///< Paystack's record of it.
};

/// The one way in which an order becomes fulfilled. In one transaction it locks the orders that `evidence`
/// ties to the charges, checks them again as they then are, marks them paid, writes the markers if absent
/// and, where the workspace is installed and there is a `delivery.url`, queues their deliveries.
/// Each charge gets its own result, as if they had come one after another; with `Skip`, one whose order is
/// locked elsewhere is `Busy` at once. A failure changes nothing, unless it is `OutcomeUnknown`.
/// After a wait for the locks, every result is `Busy` unless `areChargesUnchanged` says so.
std::vector<Eligibility> fulfillLocked(Session& session, std::span<const ReportedCharge> charges,
                                       Evidence evidence, IfLocked ifLocked,
                                       const std::function<bool(const Evidence&)>& areChargesUnchanged = {});

/// A batch of one, which waits for its locks.
Eligibility fulfillLocked(Session& session, const Charge& charge, const QByteArray& json, Evidence evidence);

/// The result of fulfilling one charge, in which a lock that was not had in time is `Busy`, and no failure.
Eligibility busyOrThrown(const Failure& failure);

} // namespace chargeonce
