#pragma once

#include "models/core/secret.h"
#include "models/profile/profile.h"

namespace chargeonce {

struct Credentials {
    Secret paystackKey;
    Secret databasePassword;
};

/// PAYSTACK_SECRET_KEY and CHARGEONCE_DB_PASSWORD; either may be empty.
Credentials credentialsFromEnvironment();

/// Throws an `Invalid` failure that says what the key is instead, if it is no secret or restricted key.
Mode modeOfKey(const Secret& key);
/// Throws an `Invalid` failure if the key is missing or belongs to the other mode.
void requireKeyOfMode(const Secret& key, Mode mode);

} // namespace chargeonce
