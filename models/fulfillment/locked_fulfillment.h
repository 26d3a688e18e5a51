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
/// Under the locks it reads the workspace again too, for a refund or a dispute that came meanwhile.
std::vector<Eligibility> fulfillLocked(Session& session, std::span<const ReportedCharge> charges,
                                       Evidence evidence, IfLocked ifLocked, Oversight oversight);

/// A batch of one, which waits for its locks.
Eligibility fulfillLocked(Session& session, const Charge& charge, const QByteArray& json, Evidence evidence,
                          Oversight oversight);

/// Waits until the orders' locks are free, and tells whether that took time. Paystack is never asked under a
/// lock, so a caller that can ask it does so again after such a wait.
Result<bool> waitsForLocks(Shop& shop, const std::vector<Order>& orders);

/// The result of fulfilling one charge, in which a lock that was not had in time is `Busy`, and no failure.
Eligibility busyOrThrown(const Failure& failure);

} // namespace chargeonce
