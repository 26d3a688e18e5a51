#pragma once

#include "models/core/failure.h"
#include "models/net/http_client.h"
#include "models/profile/credentials.h"

namespace chargeonce {

constexpr int maxCopiesAtOnce = 50;

/// A POST of exactly these bytes, signed as Paystack would: under the secret key and, if there is a webhook
/// secret, with the timed signature too. Throws an `Invalid` failure for a restricted key.
HttpRequest signedPost(const QUrl& endpoint, const QByteArray& body, const Credentials& credentials);
/// The same, marked so that our gateway passes it on even if it has handled the event before.
HttpRequest signedReplay(const QUrl& endpoint, const QByteArray& body, const Credentials& credentials);
/// A charge.success event around Paystack's record of the charge.
inline QByteArray paymentEventBody(const QByteArray& chargeJson) {
    return R"({"event":"charge.success","data":)" + chargeJson + '}';
}
/// Whether the shop would accept a signature made with this key.
bool canSignWebhooks(const Credentials& credentials);

struct PostResult {
    Result<HttpResponse> response;
    Duration took{};
};

/// Sends each copy once, on a connection of its own, all released together. At most `maxCopiesAtOnce`.
std::vector<PostResult> postAtOnce(const HttpRequest& request, int copies,
                                   const Cancellation& cancellation = Cancellation::never());

} // namespace chargeonce
