#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/webhooks/body_store.h"

namespace chargeonce {

/// Sends the event to the shop's own handler, byte for byte.
SlowStep forwardStep(const InboxEvent& event, const StoredBody& stored, const QString& workspaceIdentity);

} // namespace chargeonce
