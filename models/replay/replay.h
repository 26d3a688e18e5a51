#pragma once

#include "models/domain/repair.h"

namespace chargeonce {

class Session;

/// Both read Paystack and the primary database afresh. A replay is sent once, only for an order that
/// fulfillment itself would accept, and is judged by whether that order is fulfilled 5 s later.
/// Paystack resends it where it can, unless `signsHere`.
RepairReport previewReplay(Session& session, const Reference& reference, bool signsHere = false);
RepairReport replayWebhook(Session& session, const Reference& reference, const QString& reason,
                           bool signsHere = false, const QString& typedReference = {});

} // namespace chargeonce
