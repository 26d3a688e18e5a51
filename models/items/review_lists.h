#pragma once

#include "models/items/paged_table_model.h"
#include "models/reconcile/reconciliation.h"
#include "models/settlements/settlements.h"

namespace chargeonce {

Tone toneOf(Group group);
/// An explained exception no longer asks for attention.
Standing standingOf(const ReviewRow& row);
Standing standingOf(const Payout& payout);
/// "Order 12", a reference, or "Transaction 4099260516".
QString subjectOf(const ReviewRow& row);

// The lists of a review, as in lists.h.

/// `ReviewRow`.
std::vector<TableColumn> reviewColumns();
PageReader reviewReader(const Reconciliation& review, const RowFilter& filter);

/// `Payout`.
std::vector<TableColumn> payoutColumns();
PageReader payoutReader(const std::vector<Payout>& payouts, const QTimeZone& zone);

/// `SettledCharge`.
std::vector<TableColumn> settledChargeColumns();
PageReader settledChargeReader(const Settlement& settlement);

/// `SettledCharge`.
std::vector<TableColumn> standingColumns();
PageReader standingReader(Period period, Currency currency, SettlementStanding standing);

/// `RowChange`.
std::vector<TableColumn> changeColumns();
PageReader changeReader(const std::vector<RowChange>& changes);

} // namespace chargeonce
