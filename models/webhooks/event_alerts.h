#pragma once

#include "models/delivery/work_queue.h"

namespace chargeonce {

class Session;

/// Raises an alert for each event that was neither fulfilled nor forwarded, and closes it once it is. Call it
/// in the transaction that records the attempts, so that no crash leaves such an event without one.
void settleEventAlerts(Session& session, const std::vector<FinishedAttempt>& attempts);

/// Raises one alert for all the events of a name that there is nowhere to forward to.
void alertOnKeptEvents(Session& session, const QString& name);
/// Keeps one alert open while payments that release 0.2.0 refused for want of an order are left.
void alertOnUnforwardedPayments(Session& session);

/// Closes the alerts of refused payments that a finding now tells of, or whose orders have since been
/// fulfilled with them.
void closeSupersededRefusals(Session& session);

} // namespace chargeonce
