#include "models/replay/signed_post.h"

#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"

#include <latch>
#include <thread>

namespace chargeonce {

bool canSignWebhooks(const Credentials& credentials) {
    return credentials.paystackKey.reveal().startsWith("sk_");
}

HttpRequest signedPost(const QUrl& endpoint, const QByteArray& body, const Credentials& credentials) {
    if (!canSignWebhooks(credentials)) {
        throw Failure(FailureKind::Invalid, "A webhook is signed with Paystack's secret key (sk_…). The shop "
                                            "would not accept a restricted key's signature.");
    }
    QList<QByteArray> headers{"Content-Type: application/json",
                              signatureHeader + (": " + webhookSignature(credentials.paystackKey, body))};
    if (!credentials.webhookSecret.isEmpty()) {
        headers.append(timedSignatureHeader +
                       (": " + timedWebhookSignature(credentials.webhookSecret, body, currentTime())));
    }
    return {endpoint, headers, body};
}

HttpRequest signedReplay(const QUrl& endpoint, const QByteArray& body, const Credentials& credentials) {
    HttpRequest request = signedPost(endpoint, body, credentials);
    request.headers.append(replayHeader +
                           (": " + timedWebhookSignature(credentials.paystackKey, body, currentTime())));
    return request;
}

std::vector<PostResult> postAtOnce(const HttpRequest& request, int copies, const Cancellation& cancellation) {
    if (copies < 1 || copies > maxCopiesAtOnce) {
        throw Failure(FailureKind::Invalid, fill("Send between 1 and %1 copies at once.", maxCopiesAtOnce));
    }
    std::vector<PostResult> results(copies);
    std::latch ready(copies);
    std::vector<std::jthread> senders;
    senders.reserve(results.size());
    for (PostResult& result : results) {
        senders.emplace_back([&] {
            HttpClient client(cancellation);
            ready.arrive_and_wait();
            const auto start = std::chrono::steady_clock::now();
            result.response = attempt([&] { return client.send(request); });
            result.took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start);
        });
    }
    senders.clear();
    return results;
}

} // namespace chargeonce
