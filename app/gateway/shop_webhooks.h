#pragma once

#include "models/net/http_message.h"
#include "models/profile/credentials.h"

// Paystack sends no Idempotency-Key, and a shop may take its webhooks on any path.
namespace chargeonce {

/// A POST with a signature header of Paystack's and no key. It costs little to ask.
bool claimsToBeWebhook(const ServerRequest& request);

/// True if the signature is valid, or if the gateway lacks the secret to check it with. Refusing a webhook
/// would lose a payment, and the shop checks the signature too.
bool passesAsWebhook(const ServerRequest& request, const Credentials& credentials);

} // namespace chargeonce
