#pragma once

#include "models/reconcile/reconciliation.h"

namespace chargeonce {

// Each change needs a reason, and commits with its audit row. A review shows it once it is run again.

/// The explanation holds for as long as the row stays in its group. A later one replaces it.
void explainRow(Session& session, const ReviewRow& row, const QString& reason);

/// What the rules would say of the order with the payment tied to it, in sentences. Both of these read the
/// shop, and Paystack if there is a key, and throw a `Refused` failure unless the payment is a stray.
QString previewTie(Session& session, const ReviewRow& payment, const OrderId& order);
/// From then on alerts, lookup, fulfillment and refunds count the payment toward the order.
void tieByHand(Session& session, const ReviewRow& payment, const OrderId& order, const QString& reason);
/// Both throw a `Refused` failure unless the payment was tied by hand.
OrderId tiedOrderOf(Session& session, const ReviewRow& payment);
void undoTie(Session& session, const ReviewRow& payment, const QString& reason);

/// Why the review cannot be signed off; empty if it can.
QString signOffObstacle(const Reconciliation& review);
/// Runs the review again, and freezes it unless it differs from `seen`. Gives it with its sign-off.
Reconciliation signOff(Session& session, const Reconciliation& seen, const QString& reason,
                       const Progress& progress = ignoreProgress);
/// The latest of each period, newest period first, without their changes.
std::vector<SignOff> listSignOffs(Session& session);

} // namespace chargeonce
