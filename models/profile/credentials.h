#pragma once

#include "models/core/secret.h"
#include "models/profile/profile.h"

namespace chargeonce {

struct Credentials {
    Secret paystackKey;
    Secret databasePassword;
    Secret webhookSecret; ///< Paystack's whsec_ secret, where the account has one.
    Secret signingSecret; ///< For deliveries and checkout tokens; empty to use the Paystack key.
};

/// PAYSTACK_SECRET_KEY, CHARGEONCE_DB_PASSWORD, CHARGEONCE_WEBHOOK_SECRET and CHARGEONCE_SIGNING_SECRET; any
/// may be empty.
Credentials credentialsFromEnvironment();

/// Throws an `Invalid` failure that says what the key is instead, if it is no secret or restricted key.
Mode modeOfKey(const Secret& key);
/// Throws an `Invalid` failure if the key is missing or belongs to the other mode.
void requireKeyOfMode(const Secret& key, Mode mode);

} // namespace chargeonce
