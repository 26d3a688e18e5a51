#pragma once

#include "app/sandbox/charge_ledger.h"
#include "models/net/http_message.h"

#include <tl/expected.hpp>

namespace chargeonce {

/// `POST /refund`: gives the queued refund's JSON, or the error to answer with.
tl::expected<QByteArray, ServerResponse> queueRefund(const QByteArray& body, ChargeLedger& ledger,
                                                     bool ignoresReference);

/// Moves each pending or processing refund that was made by `madeBy` to the status, and its charge with it.
void moveRefundsOn(ChargeLedger& ledger, const QString& status, Moment madeBy);

} // namespace chargeonce
