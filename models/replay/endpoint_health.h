#pragma once

#include "models/core/failure.h"
#include "models/paystack/webhook_history.h"

namespace chargeonce {

class Session;

/// A stretch in which the shop did not accept Paystack's webhooks.
struct Outage {
    Period window; ///< From its first event to its last, and a little more.
    std::int64_t events = 0;
    std::int64_t payments = 0;
    QString answers; ///< "HTTP 502, no answer".
};

/// The events that Paystack has tried and the shop has not accepted, newest first.
HistoryExtract listUndelivered(Session& session, const HistoryQuery& query, std::size_t limit);
/// Takes those, and gives the outages, newest first.
std::vector<Outage> findOutages(const std::vector<SentWebhook>& undelivered);

struct EndpointRecord {
    Period period;
    HistoryExtract undelivered;
    std::vector<Outage> outages;
    QString caveat; ///< A sentence, if some of the events may be another endpoint's.
};
/// By default the last week. Throws a `Refused` failure if the account has no webhook history.
EndpointRecord readEndpointRecord(Session& session, std::optional<Period> period = std::nullopt);

/// Raises `endpoint_failing` while Paystack's newest webhooks to the shop are failing, and closes it once one
/// gets through. Gives why the history could not be read; the alert then stays as it was.
std::optional<Failure> checkEndpoint(Session& session);

} // namespace chargeonce
