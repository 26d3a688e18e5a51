#pragma once

#include "models/reconcile/reconciliation.h"

#include <QWidget>

namespace chargeonce {

/// How a total asks for the rows behind it.
struct SummaryLinks {
    std::function<void(const QString& title, const RowFilter& filter)> rows;
    std::function<void(Currency, SettlementStanding)> settlements;
};

/// One currency's totals, chart, groups and bridge, with what the review covered. `totals` is null for a
/// period with no trade.
QWidget* makeReviewSummary(const Reconciliation& review, const CurrencyTotals* totals,
                           const SummaryLinks& open);

} // namespace chargeonce
