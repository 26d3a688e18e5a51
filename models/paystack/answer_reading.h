#pragma once

#include "models/core/secret.h"
#include "models/net/http_client.h"
#include "models/paystack/pacer.h"
#include "models/paystack/reply_parser.h"

// What an answer from Paystack says beside its data: the rate limit, the time, and why it is a refusal.
namespace chargeonce {

RateReport rateReportOf(const HttpResponse& response);
QString wordsOf(const ErrorReply& error, const Secret& key);
[[noreturn]] void failOn(const HttpResponse& response, const Secret& key);
/// Only Paystack's own word counts as "not found": a proxy's 404 page proves nothing.
bool saysNotFound(const HttpResponse& response);
/// The earlier of the two clocks, so that a period is never recorded as copied before it has ended.
Moment serverTimeOf(const HttpResponse& response, Moment askedAt);
/// By a wrong clock, a sync would ask for the wrong period, or record one as copied that is still to come.
void requireRightClock(const HttpResponse& response);

} // namespace chargeonce
