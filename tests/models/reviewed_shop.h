#pragma once

#include "models/reconcile/review_actions.h"
#include "tests/support/default_shop.h"

namespace chargeonce::test {

QTimeZone lagos();
/// Day 0 is a week ago.
QDate dayNumber(int number);
/// The age of a time that is counted from the start of day 0.
Duration at(Duration sinceDayZero);

class ReviewedShop : public DefaultShop {
public:
    explicit ReviewedShop(Dialect dialect = Dialect::Sqlite);

    Reconciliation review(int first = 0, int last = 0, const QString& file = {}) const;
    /// Order `id` and its charge "ref<id>", both `id` hours into day 0, for a customer of their own.
    Charge addSale(int id, OrderState state = OrderState::Fulfilled, ChargeSpec spec = {});
    /// Writes a dashboard export, and gives its path.
    QString exported(const std::vector<Charge>& charges, bool withReferences = true) const;
};

QString groupsIn(const Reconciliation& review);
QString bridgeIn(const CurrencyTotals& totals);
std::vector<ReviewRow> rowsOf(const Reconciliation& review, const RowFilter& filter = {});
ReviewRow rowOf(const Reconciliation& review, const QString& reference);
/// Every total is the sum of the rows that it opens to.
void verifyAddsUp(const Reconciliation& review);

} // namespace chargeonce::test
