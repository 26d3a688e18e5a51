#pragma once

#include "models/net/http_message.h"

namespace chargeonce {

class Session;

constexpr auto webhookPath = "/webhooks/paystack";
constexpr auto checkoutPath = "/checkout";
constexpr auto callbackPath = "/callback";

/// Call it once before listening. Throws an `Invalid` failure if the profile asks for a fulfillment or a
/// forwarding that cannot be done safely.
void requirePaymentSettings(Session& session);

/// POST /webhooks/paystack. It blocks, and turns every `Failure` into a response. Call `PaymentWorker::wake`
/// after it.
ServerResponse handleWebhook(Session& session, const ServerRequest& request);

} // namespace chargeonce
