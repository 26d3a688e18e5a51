#include "models/checkout/checkout.h"
#include "models/delivery/signing.h"
#include "models/paystack/reply_parser.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/unavailable.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUrlQuery>

namespace chargeonce {
namespace {

bool isForm(const ServerRequest& request) {
    return request.body.startsWith("token=") || request.body.contains("&token=");
}

QByteArray tokenIn(const ServerRequest& request) {
    if (isForm(request)) {
        return QUrlQuery(QString(request.body).replace('+', ' '))
            .queryItemValue("token", QUrl::FullyDecoded)
            .toUtf8();
    }
    return attempt([&] { return memberOf(request.body, "token"); }).value_or(QByteArray());
}

ServerResponse linkResponse(const Setup& setup, const CheckoutAttempt& opened, const ServerRequest& request) {
    const QJsonObject body{{"authorization_url", opened.link.url},
                           {"access_code", opened.link.accessCode},
                           {"reference", opened.reference.text()}};
    ServerResponse response = isForm(request)
                                  ? ServerResponse{303, {{"Location", QUrl(opened.link.url).toEncoded()}}, {}}
                                  : ServerResponse{200,
                                                   {{"Content-Type", "application/json"}},
                                                   QJsonDocument(body).toJson(QJsonDocument::Compact)};
    response.headers.emplace_back("Cache-Control", "no-store");
    // Only the callback gets it: on other paths, a new cookie would make a retry look like another caller's.
    const QByteArray path = setup.profile.checkout.callbackUrl.path(QUrl::FullyEncoded).toUtf8();
    response.headers.emplace_back("Set-Cookie", checkoutCookie(setup.credentials, opened.reference) +
                                                    "; Max-Age=604800; HttpOnly; SameSite=Lax; Path=" +
                                                    (path.isEmpty() ? QByteArray(callbackPath) : path));
    return response;
}

Responder run(const Setup& setup, const JobSources& sources, const OrderId& order) {
    const auto opened = attempt([&] { return openCheckout(sources, order); });
    const CheckoutAnswer answer =
        opened ? *opened
               : tl::unexpected(unavailable("The payment page could not be opened", opened.error()));
    return [&setup, answer](const ServerRequest& request) {
        return answer ? linkResponse(setup, *answer, request) : answer.error();
    };
}

} // namespace

tl::expected<CustomerJob, ServerResponse> checkoutJob(const Setup& setup, const ServerRequest& request) {
    const Credentials& credentials = setup.credentials;
    if (!setup.profile.orders.amountUnit || credentials.paystackKey.isEmpty()) {
        return tl::unexpected(problemResponse(
            503, "Checkout is not set up",
            credentials.paystackKey.isEmpty()
                ? "The gateway has no Paystack key."
                : "Write orders.amount_unit in the profile, as \"minor\" or \"major\": a wrong "
                  "guess would charge a hundred times too much or too little."));
    }
    const auto order = attempt([&] { return readCheckoutToken(credentials, tokenIn(request)); });
    if (!order) {
        return tl::unexpected(problemResponse(401, "Bad checkout token", order.error().message()));
    }
    return CustomerJob{order->text(),
                       [&setup, id = *order](const JobSources& sources) { return run(setup, sources, id); }};
}

} // namespace chargeonce
