#include "models/cases/case_loader.h"
#include "models/checkout/checkout_store.h"
#include "models/core/collections.h"
#include "models/delivery/signing.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/unavailable.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUrlQuery>

namespace chargeonce {
namespace {

/// An attempt that has had no reply stored for this long belongs to a process that died.
constexpr Duration longestOpening = initializeDeadline + 5s;
constexpr Duration longestWait = 10s;
constexpr Duration waitStep = 50ms;

using Answer = tl::expected<CheckoutAttempt, ServerResponse>;

auto refusal(int status, const QString& title, const QString& detail) {
    return tl::unexpected(problemResponse(status, title, detail));
}

auto alreadyPaid() {
    return refusal(409, "Already paid", "This order has been paid. There is nothing more to pay.");
}

auto tryAgain(int status, const QString& title, const QString& detail) {
    auto response = refusal(status, title, detail);
    response.value().headers.emplace_back("Retry-After", "2");
    return response;
}

/// One request's way to the order's checkout link.
class Checkout {
public:
    Checkout(Session& session, OrderId id)
        : m_session(session), m_store(session.workspace()), m_id(std::move(id)) {}

    Answer open() {
        const Moment deadline = m_arrivedAt + longestWait;
        // The count only guards against a Paystack that calls every reference a duplicate.
        for (int calls = 0; calls < 5 && currentTime() < deadline;) {
            const auto attempts = m_store.attemptsAt(m_id);
            if (!attempts.empty() && attempts.back().isOpening()) {
                awaitOther(attempts.back());
            } else if (auto answer = step(attempts)) {
                return *answer;
            } else {
                ++calls;
            }
        }
        return tryAgain(409, "Checkout is being opened",
                        "The payment page is being prepared. Try again in a moment.");
    }

private:
    void awaitOther(const CheckoutAttempt& other) {
        m_awaited = other.reference;
        if (currentTime() - other.startedAt > longestOpening) {
            m_store.markLost(other);
        } else {
            m_session.cancellation().sleep(waitStep);
        }
    }

    /// Empty if things changed meanwhile, and must be read again.
    std::optional<Answer> step(const std::vector<CheckoutAttempt>& attempts) {
        const auto orders = m_session.shop().ordersById({m_id});
        if (orders.empty()) {
            return refusal(404, "No such order", "The shop has no such order.");
        }
        const Order& order = orders.front();
        if (auto refused = refusalOf(order)) {
            return tl::unexpected(*refused);
        }
        // A payment is tied to its order through the customer, so a link made for another address cannot
        // serve.
        const auto fitting = filtered(attempts, [&](const CheckoutAttempt& each) {
            return !each.isLost && each.amount == order.total && each.email == order.email;
        });
        const Reference served = fitting.empty() ? Reference() : fitting.back().reference;
        const auto earlier = earlierCharges(order, attempts, served);
        if (std::ranges::any_of(earlier, &Charge::holdsMoney)) {
            return alreadyPaid();
        }
        if (std::ranges::any_of(earlier, [&](const Charge& charge) {
                return charge.isInFlight() && charge.reference != served;
            })) {
            return tryAgain(409, "Payment under way",
                            "An earlier payment for this order is still under way. Wait for its result.");
        }
        const bool isSpent = std::ranges::any_of(
            earlier, [&](const Charge& charge) { return charge.tookMoney() && charge.reference == served; });
        return !served.isEmpty() && !isSpent
                   ? fitting.back()
                   : initialize(order, attempts.empty() ? 1 : attempts.back().number + 1);
    }

    std::optional<ServerResponse> refusalOf(const Order& order) const {
        if (order.state == OrderState::Fulfilled) {
            return alreadyPaid().value();
        }
        if (order.state != OrderState::Open) {
            return problemResponse(409, "Order is not open", "This order can no longer be paid.");
        }
        if (!order.total || order.total->minor <= 0) {
            return problemResponse(422, "Order has no amount",
                                   "The order has no amount that can be charged.");
        }
        // A payment is tied to its order through the customer, so without one it would be an orphan.
        if (!m_session.matcher().identifiesCustomer(order.email)) {
            return problemResponse(
                422, "Order has no e-mail address",
                "The order needs the customer's own e-mail address before it can be paid.");
        }
        return std::nullopt;
    }

    /// Every charge that may have paid for the order, as Paystack has it now.
    std::vector<Charge> earlierCharges(const Order& order, const std::vector<CheckoutAttempt>& attempts,
                                       const Reference& served) {
        auto references = pluck(attempts, &CheckoutAttempt::reference);
        references.push_back(order.reference);
        const Case loaded = loadCase(m_session, OrdersFrom::Shop, {.orders = {order}}, Reach::Tied);
        if (const Sale* sale = loaded.ties.saleOf(order.id)) {
            append(references, pluck(sale->holding(), &Charge::reference));
        }
        std::vector<Charge> charges;
        for (const Reference& reference : distinct(std::move(references))) {
            const bool isServed = reference == served;
            if (isServed && reference == m_awaited) {
                continue;
            }
            const auto verified = attempt([&] { return m_session.paystack().verify(reference); });
            // One link takes one payment, so it is safe to hand out even while Paystack cannot be asked.
            if (!verified && !isServed) {
                throw Failure(verified.error());
            }
            if (!verified || !*verified) {
                continue;
            }
            // Another shop on the same account may have used the reference for a customer of its own.
            const Charge& charge = (*verified)->charge;
            if (reference == order.reference || charge.email == order.email ||
                contains(attempts, charge.email, &CheckoutAttempt::email)) {
                charges.push_back(charge);
            }
        }
        return charges;
    }

    std::optional<Answer> initialize(const Order& order, std::int64_t number) {
        PaystackClient& paystack = m_session.paystack();
        CheckoutAttempt ours{
            .orderId = m_id,
            .number = number,
            .reference = Reference(number == 1 ? fill("order_%1", m_id) : fill("order_%1_%2", m_id, number)),
            .amount = *order.total,
            .email = order.email,
            .startedAt = currentTime()};
        if (!m_store.claim(ours)) {
            m_awaited = ours.reference;
            return std::nullopt;
        }
        const Uninterrupted uninterrupted(m_session.cancellation());
        const auto link = attempt([&] {
            return paystack.initialize(
                {ours.reference, ours.amount, order.email, m_id, m_session.profile().checkout.callbackUrl});
        });
        if (link && *link) {
            ours.link = **link;
            return m_store.complete(ours) ? std::optional<Answer>(ours) : std::nullopt;
        }
        if (link || link.error().kind() == FailureKind::OutcomeUnknown) {
            m_store.markLost(ours);
        } else {
            m_store.withdraw(ours);
        }
        if (!link) {
            throw Failure(link.error());
        }
        return std::nullopt;
    }

    Session& m_session;
    CheckoutStore m_store;
    OrderId m_id;
    Moment m_arrivedAt = currentTime();
    Reference m_awaited; ///< Opened while this request waited, so too new to have been paid.
};

ServerResponse linkResponse(const CheckoutAttempt& opened, bool isForm) {
    if (isForm) {
        return {303, {{"Location", QUrl(opened.link.url).toEncoded()}, {"Cache-Control", "no-store"}}, {}};
    }
    const QJsonObject body{{"authorization_url", opened.link.url},
                           {"access_code", opened.link.accessCode},
                           {"reference", opened.reference.text()}};
    return {200,
            {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}},
            QJsonDocument(body).toJson(QJsonDocument::Compact)};
}

} // namespace

ServerResponse handleCheckout(Session& session, const ServerRequest& request) {
    const Credentials& credentials = session.setup().credentials;
    if (!session.profile().orders.amountUnit || credentials.paystackKey.isEmpty()) {
        return problemResponse(
            503, "Checkout is not set up",
            credentials.paystackKey.isEmpty()
                ? "The gateway has no Paystack key."
                : "Write orders.amount_unit in the profile, as \"minor\" or \"major\": a wrong "
                  "guess would charge a hundred times too much or too little.");
    }
    const bool isForm = request.body.startsWith("token=") || request.body.contains("&token=");
    const QByteArray token =
        isForm ? QUrlQuery(QString(request.body).replace('+', ' '))
                     .queryItemValue("token", QUrl::FullyDecoded)
                     .toUtf8()
               : attempt([&] { return memberOf(request.body, "token"); }).value_or(QByteArray());
    const auto order = attempt([&] { return readCheckoutToken(credentials, token); });
    if (!order) {
        return problemResponse(401, "Bad checkout token", order.error().message());
    }
    const auto answer = attempt([&] { return Checkout(session, *order).open(); });
    if (!answer) {
        return unavailable("The payment page could not be opened", answer.error());
    }
    if (!*answer) {
        return answer->error();
    }
    // Only the callback gets it: on other paths, a new cookie would make a retry look like another caller's.
    const QByteArray path = session.profile().checkout.callbackUrl.path(QUrl::FullyEncoded).toUtf8();
    ServerResponse response = linkResponse(**answer, isForm);
    response.headers.emplace_back("Set-Cookie", checkoutCookie(credentials, (*answer)->reference) +
                                                    "; Max-Age=604800; HttpOnly; SameSite=Lax; Path=" +
                                                    (path.isEmpty() ? QByteArray(callbackPath) : path));
    return response;
}

} // namespace chargeonce
