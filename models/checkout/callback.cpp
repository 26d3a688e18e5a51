#include "models/cases/case_loader.h"
#include "models/checkout/checkout_store.h"
#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/delivery/signing.h"
#include "models/session/session.h"
#include "models/webhooks/gateway_fulfillment.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/routing.h"

#include <QUrlQuery>

namespace chargeonce {
namespace {

constexpr qsizetype longestReference = 200;

enum class Payment { Paid, Pending, Failed };
constexpr auto namesOf(Payment /*tag*/) {
    return std::to_array<EnumName<Payment>>(
        {{Payment::Paid, "paid", "Your payment was received. Thank you."},
         {Payment::Pending, "pending", "Your payment is being confirmed. Please do not pay again."},
         {Payment::Failed, "failed", "The payment was not completed."}});
}

Payment settle(Session& session, const Reference& reference, const std::optional<VerifiedCharge>& verified) {
    if (!verified || !verified->charge.tookMoney()) {
        return verified && verified->charge.isInFlight() ? Payment::Pending : Payment::Failed;
    }
    Charge charge = verified->charge;
    if (!gatewayFulfills(session.profile())) {
        return charge.status == u"success" ? Payment::Paid : Payment::Pending;
    }
    const Case loaded = loadCase(session, OrdersFrom::Shop, {.reported = {charge}}, Reach::Tied);
    RepairOutcome outcome = checkEligibility(reference, &charge, loaded.ties, Oversight::Unattended).outcome;
    if (outcome == RepairOutcome::Fulfilled) {
        session.paystack().addReturns(charge);
        outcome = fulfillUnattended(session, charge, verified->json).outcome;
    }
    // Money was taken, so even a refusal must not invite a second payment.
    return isDone(outcome) ? Payment::Paid : Payment::Pending;
}

/// Our references can be counted, so only the browser that opened a checkout learns how it ended.
bool mayBeTold(Session& session, const ServerRequest& request, const Reference& reference,
               const std::optional<VerifiedCharge>& verified) {
    const bool couldBeOurs =
        verified ? contains(CheckoutStore(session.workspace()).attemptsAt(verified->charge.metadataOrderId),
                            reference, &CheckoutAttempt::reference)
                 : reference.text().startsWith("order_");
    const QByteArray proof = checkoutCookie(session.setup().credentials, reference);
    return !couldBeOurs || std::ranges::any_of(headerValues(request.headers, "Cookie").join(';').split(';'),
                                               [&](const QByteArray& cookie) {
                                                   return isSameSecret(cookie.trimmed(), proof);
                                               });
}

QUrl pageFor(const CheckoutSettings& pages, Payment payment) {
    if (payment == Payment::Paid) {
        return pages.successUrl;
    }
    return payment == Payment::Pending ? pages.pendingUrl : pages.failureUrl;
}

} // namespace

ServerResponse handleCallback(Session& session, const ServerRequest& request) {
    const QUrlQuery query(QString::fromUtf8(request.query));
    const Reference reference(
        query.queryItemValue(query.hasQueryItem("reference") ? "reference" : "trxref", QUrl::FullyDecoded));
    if (reference.isEmpty() || reference.text().size() > longestReference) {
        return problemResponse(400, "No reference", "The address needs ?reference=, as Paystack adds it.");
    }
    const auto settled = attempt([&] {
        const auto verified = session.paystack().verify(reference);
        const Payment payment = settle(session, reference, verified);
        return mayBeTold(session, request, reference, verified) ? payment : Payment::Pending;
    });
    if (!settled) {
        qWarning("callback: %s", qUtf8Printable(settled.error().message()));
    }
    const Payment payment = settled.value_or(Payment::Pending);
    QUrl page = pageFor(session.profile().checkout, payment);
    if (page.isEmpty()) {
        return {200,
                {{"Content-Type", "text/plain; charset=utf-8"}, {"Cache-Control", "no-store"}},
                labelOf(payment).toUtf8() + '\n'};
    }
    page.setQuery(
        (page.hasQuery() ? page.query(QUrl::FullyEncoded) + '&' : QString()) +
        fill("reference=%1&status=%2", QString(QUrl::toPercentEncoding(reference.text())), codeOf(payment)));
    return {303, {{"Location", page.toEncoded()}, {"Cache-Control", "no-store"}}, {}};
}

} // namespace chargeonce
