#include "models/core/failure.h"
#include "models/delivery/signing.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "tests/fuzz/property.h"

namespace chargeonce::fuzz {
namespace {

constexpr Moment now(1'800'000'000s);

void checkHeaders(const QByteArray& header, const QByteArray& body) {
    const Credentials plain{.paystackKey = Secret("sk_test_fuzz")};
    const Credentials timed{.paystackKey = plain.paystackKey, .webhookSecret = Secret("whsec_fuzz")};
    const QByteArray signature = webhookSignature(plain.paystackKey, body);
    require(isSignedByPaystack({body, header}, plain, now) == (header.toLower() == signature));
    require(isSignedByPaystack({body, signature, header}, plain, now));
    require(isSignedByPaystack({body, signature, header}, timed, now));
    require(unmasked(masked(body), authorizationCodesIn(body)) == body);
    require(!isSignedByPaystack({body, signature + '0' + header}, plain, now));

    // Whatever else a header says, it speaks for one body, one secret and five minutes.
    const QByteArray good = timedWebhookSignature(timed.webhookSecret, body, now);
    require(isSignedByPaystack({body, {}, header + ',' + good}, timed, now));
    for (const QByteArray& mixed : QByteArrayList{header + ',' + good, good + ',' + header}) {
        require(!isSignedByPaystack({body + ' ', signature, mixed}, timed, now));
        require(!isSignedByPaystack({body, signature, mixed}, {.webhookSecret = Secret("whsec_other")}, now));
        require(!isSignedByPaystack({body, {}, mixed}, timed, now + 301s));
        require(!isSignedByPaystack({body, {}, mixed}, timed, now - 301s));
        const QByteArray renewed =
            currentTimedSignature({body, {}, header + ',' + good}, timed.webhookSecret, now + 1h);
        require(isSignedByPaystack({body, {}, renewed}, timed, now + 1h));
    }
}

void checkToken(const QByteArray& text, const QByteArray& addition) {
    const Credentials shop{.signingSecret = Secret("fuzz")};
    const auto read = [&](const QByteArray& token) {
        return attempt([&] { return readCheckoutToken(shop, token, now); });
    };
    require(!read(text));
    // Text that is not UTF-8 is no order's id.
    if (const OrderId order{QString::fromUtf8(text)}; !text.isEmpty() && order.text().toUtf8() == text) {
        const QByteArray token = checkoutToken(shop, order, now + 1h);
        require(read(token).value_or(OrderId()) == order);
        require(addition.isEmpty() || (!read(token + addition) && !read(addition + token)));
    }
}

} // namespace

void check(const QByteArray& input) {
    checkHeaders(partOf(input, 0), partOf(input, 1));
    checkToken(partOf(input, 0), partOf(input, 1));
}

} // namespace chargeonce::fuzz
