#include "app/gateway/shop_webhooks.h"

#include "models/paystack/webhook_signature.h"

namespace chargeonce {

bool claimsToBeWebhook(const ServerRequest& request) {
    return (!request.header(signatureHeader).isEmpty() || !request.header(timedSignatureHeader).isEmpty()) &&
           request.method == "POST" && request.header("Idempotency-Key").isEmpty();
}

bool passesAsWebhook(const ServerRequest& request, const Credentials& credentials) {
    const SignedBody webhook{request.body, request.header(signatureHeader),
                             request.header(timedSignatureHeader)};
    // A restricted key signs nothing.
    const bool hasSecretKey =
        !credentials.paystackKey.isEmpty() && !credentials.paystackKey.reveal().startsWith("rk_");
    const bool canCheck =
        hasSecretKey || (!credentials.webhookSecret.isEmpty() && !webhook.timedSignature.isEmpty());
    return !canCheck || isSignedByPaystack(webhook, credentials);
}

} // namespace chargeonce
