#include "models/cases/case_loader.h"
#include "models/checkout/checkout_store.h"
#include "models/checkout/customer_job.h"
#include "models/checkout/verified_fulfillment.h"
#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/delivery/signing.h"
#include "models/domain/cover.h"
#include "models/domain/eligibility.h"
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

struct Ending {
    Payment payment = Payment::Pending;
    bool couldBeOurLink = false;
};

/// Wherever money was taken, even a refusal is `Pending`, which invites no second payment.
Payment settle(const JobSources& sources, VerifiedCharge verified, Moment askedAt) {
    Charge& charge = verified.charge;
    const Case loaded = sources.withDatabases([&](Session& session) {
        return loadCase(session, OrdersFrom::Shop, {.reported = {charge}}, Reach::Tied);
    });
    const Sale* sale = loaded.ties.saleOf(charge.reference);
    const Cover cover = sale != nullptr ? coverOf(*sale) : Cover();
    if (!charge.tookMoney()) {
        return charge.isInFlight() || !cover.kept.empty() ? Payment::Pending : Payment::Failed;
    }
    if (!gatewayFulfills(sources.own.profile())) {
        const bool isEnough = cover.isCovered() || cover.state == CoverState::Unknown;
        return charge.status == u"success" && isEnough ? Payment::Paid : Payment::Pending;
    }
    RepairOutcome outcome =
        checkEligibility(charge.reference, &charge, loaded.ties, Oversight::Unattended).outcome;
    if (outcome == RepairOutcome::Fulfilled) {
        sources.own.paystack().addReturns(charge);
        outcome = fulfillVerified(sources, verified, {charge}, askedAt);
    }
    return isDone(outcome) ? Payment::Paid : Payment::Pending;
}

Ending endingOf(const JobSources& sources, const Reference& reference) {
    const Moment askedAt = currentTime();
    const auto verified = sources.own.paystack().verify(reference);
    if (!verified) {
        return {Payment::Failed, reference.text().startsWith("order_")};
    }
    const auto attempts = sources.withDatabases([&](Session& session) {
        return CheckoutStore(session.workspace()).attemptsAt(verified->charge.metadataOrderId);
    });
    return {settle(sources, *verified, askedAt), contains(attempts, reference, &CheckoutAttempt::reference)};
}

bool openedTheCheckout(const ServerRequest& request, const Credentials& credentials,
                       const Reference& reference) {
    const QByteArray proof = checkoutCookie(credentials, reference);
    return std::ranges::any_of(
        headerValues(request.headers, "Cookie").join(';').split(';'),
        [&](const QByteArray& cookie) { return isSameSecret(cookie.trimmed(), proof); });
}

ServerResponse pageFor(const CheckoutSettings& pages, const Reference& reference, Payment payment) {
    QUrl page = payment == Payment::Paid      ? pages.successUrl
                : payment == Payment::Pending ? pages.pendingUrl
                                              : pages.failureUrl;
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

Responder run(const Setup& setup, const JobSources& sources, const Reference& reference) {
    const auto ended = attempt([&] { return endingOf(sources, reference); });
    if (!ended) {
        qWarning("callback: %s", qUtf8Printable(ended.error().message()));
    }
    return [&setup, reference, ending = ended.value_or(Ending())](const ServerRequest& request) {
        // Our references can be counted, so only the browser that opened a checkout learns how it ended.
        const bool mayBeTold =
            !ending.couldBeOurLink || openedTheCheckout(request, setup.credentials, reference);
        return pageFor(setup.profile.checkout, reference, mayBeTold ? ending.payment : Payment::Pending);
    };
}

} // namespace

tl::expected<CustomerJob, ServerResponse> callbackJob(const Setup& setup, const ServerRequest& request) {
    const QUrlQuery query(QString::fromUtf8(request.query));
    const Reference reference(
        query.queryItemValue(query.hasQueryItem("reference") ? "reference" : "trxref", QUrl::FullyDecoded));
    if (reference.isEmpty() || reference.text().size() > longestReference) {
        return tl::unexpected(
            problemResponse(400, "No reference", "The address needs ?reference=, as Paystack adds it."));
    }
    return CustomerJob{reference.text(), [&setup, reference](const JobSources& sources) {
                           return run(setup, sources, reference);
                       }};
}

} // namespace chargeonce
