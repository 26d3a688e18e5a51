#pragma once

#include "models/core/progress.h"
#include "models/domain/rules.h"

namespace chargeonce {

// What the rules cannot settle from our copy. The scanner notes it in the mirror, and whoever may call
// Paystack asks.

class Mirror;
class Session;

/// A list of texts in one of the mirror's notes.
QStringList noted(Mirror& mirror, const char* name);
void setNoted(Mirror& mirror, const char* name, QStringList lines);

void noteUnknownPlans(Mirror& mirror, const std::vector<Reference>& renewals);
/// Orders from before the synced period that were paid within it.
void noteOldOrders(Mirror& mirror, const std::vector<OrderId>& orders);
qsizetype unsearchedOrderCount(Mirror& mirror);

/// Asks Paystack up to `limit` questions of each kind: references that our copy shows no payment for,
/// renewals' plans, and old orders' earlier attempts. Gives how many it asked.
int askOpenQuestions(Session& session, int limit, const Progress& progress = ignoreProgress);
/// The last kind alone.
int searchOldOrders(Session& session, int limit);

} // namespace chargeonce
