#pragma once

#include "models/reconcile/period_records.h"

namespace chargeonce {

class Session;

/// Each reads the bulk of a period's records in one pass. They share nothing, so two sessions can run them at
/// once.
void loadCharges(Session& session, Period period, ChargeTable& charges);
void loadOrders(Session& session, Period period, OrderTable& orders);

/// Adds the records from outside the period that bear on those in the tables, and gives every link.
std::vector<Link> loadLinkedRecords(Session& session, Period period, PeriodRecords& records);

} // namespace chargeonce
