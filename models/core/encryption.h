#pragma once

#include "models/core/secret.h"

#include <optional>

namespace chargeonce {

/// AES-256-GCM with a random nonce, under a key that is derived from the secret for this one purpose.
QByteArray encrypt(const Secret& secret, const char* purpose, const QByteArray& plain);
/// Empty if it was encrypted under another secret or for another purpose, or has been changed.
std::optional<QByteArray> decrypt(const Secret& secret, const char* purpose, const QByteArray& encrypted);

} // namespace chargeonce
