#pragma once

#include <QJsonObject>

namespace chargeonce {

struct Reconciliation;

/// Everything but the rows and the payouts: what `reconcile --json` prints, and how a JSON file begins.
QJsonObject toJson(const Reconciliation& review);

} // namespace chargeonce
