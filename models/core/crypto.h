#pragma once

#include "models/core/secret.h"

namespace chargeonce {

/// Both give raw bytes.
QByteArray sha256(QByteArrayView message);
QByteArray hmacSha512(const Secret& key, QByteArrayView message);

/// Takes the same time wherever the two differ.
bool isSameSecret(QByteArrayView left, QByteArrayView right);

} // namespace chargeonce
