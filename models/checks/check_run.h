#pragma once

#include "models/checks/check.h"
#include "models/net/http_client.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

/// How many copies of a request race each other.
constexpr int racingCopies = 20;

/// What the steps of one check share.
struct CheckRun {
    Session& session;
    const CheckRequest& request;
    const Progress& progress;
    CheckReport report;
    std::optional<AuditId> auditEntry;
    std::vector<OrderId> touchedOrders; ///< Read back for the audit row.

    CheckStep& step(const QString& code);
    /// Throws unless `url` can be posted to.
    void aimAt(const QUrl& url);
    /// Stores the intent. Call it before the first request that may change the shop.
    void beginChange(const QString& subject, const QString& before = {});
    /// A POST of `body` to the request's URL, with the person's headers.
    HttpRequest post(const QByteArray& body) const;
    /// Sends it once.
    HttpResponse send(const HttpRequest& post) const;
};

void checkWebhook(CheckRun& run);
void checkKeys(CheckRun& run);
void checkCheckout(CheckRun& run);
void checkSchema(CheckRun& run);

inline bool isSuccess(const HttpResponse& response) {
    return response.status / 100 == 2;
}
/// A rate limit or a proxy answered, so the handler may never have seen the request.
inline bool wasTurnedAway(const HttpResponse& response) {
    return response.status == 429 || (response.status >= 502 && response.status <= 504);
}
bool hasHeader(const HttpRequest& request, const QByteArray& name);

using Answers = std::vector<Result<HttpResponse>>;
/// Throws if it was cancelled, or if no copy left.
Answers race(CheckRun& run, const HttpRequest& post, int copies);
/// "HTTP 200", or "HTTP 201 (1), HTTP 409 (18), no answer (1)".
QString answersText(const Answers& answers);

} // namespace chargeonce
