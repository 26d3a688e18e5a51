#pragma once

#include "models/domain/decide_verdict.h"

namespace chargeonce {

/// Greets the customer and signs for the shop.
QString signedLetter(const VerdictBasis& basis, const QString& body);

/// The same for a reply that rests on the whole history. Whatever its body says, it goes on to name all that
/// the customer is due.
QString fullLetter(const VerdictBasis& basis, QString body);

} // namespace chargeonce
