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

// The three handlers block, and turn every `Failure` into a response. They do not look at the method, and
// need no Idempotency-Key. Call `PaymentWorker::wake` after a webhook or a callback.

/// POST /webhooks/paystack
ServerResponse handleWebhook(Session& session, const ServerRequest& request);
/// POST /checkout
ServerResponse handleCheckout(Session& session, const ServerRequest& request);
/// GET /callback
ServerResponse handleCallback(Session& session, const ServerRequest& request);

} // namespace chargeonce
