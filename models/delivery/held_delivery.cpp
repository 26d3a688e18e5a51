#include "models/delivery/held_delivery.h"

#include "models/core/collections.h"
#include "models/domain/delivery_hold.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

#include <algorithm>

namespace chargeonce {
namespace {

constexpr Duration shortestPause = 2s;
constexpr Duration longestPause = 5min;

/// A webhook may not say which of the listed refunds has failed, and with no console running nothing else
/// would ask Paystack.
void rereadFailedRefunds(Session& session, const std::vector<Reference>& references) {
    for (const auto& [reference, notices] : Inbox(session.workspace()).returnsOf(references)) {
        const auto stored = session.charges().byReference({reference});
        if (stored.empty() || std::ranges::none_of(stored.front().refunds, &Refund::isUnfinished) ||
            std::ranges::count(notices, QString("failed"), &ReturnNotice::status) <=
                std::ranges::count_if(stored.front().refunds, &Refund::hasFailed)) {
            continue;
        }
        if (auto verified = session.backgroundPaystack().verify(reference)) {
            session.backgroundPaystack().addReturns(verified->charge);
            session.charges().save({verified->charge}, currentTime());
        }
    }
}

Order orderInBody(const Delivery& delivery) {
    Order order{.id = delivery.orderId,
                .reference = delivery.reference,
                .email = normalEmail(memberOf(delivery.body, "email")),
                .state = OrderState::Fulfilled};
    if (const auto currency = Currency::parse(memberOf(delivery.body, "currency").toStdString())) {
        order.total = Money{memberOf(delivery.body, "amount_minor").toLongLong(), *currency};
    }
    return order;
}

/// The payment that the body names counts even if the order no longer names it.
Sale saleOf(const Delivery& delivery, const Case& loaded) {
    const Sale* tied = loaded.ties.saleOf(delivery.orderId);
    Sale sale =
        tied != nullptr
            ? *tied
            : Sale{.orders = {&*std::ranges::find(loaded.evidence.orders, delivery.orderId, &Order::id)}};
    if (const Charge* named = loaded.charge(delivery.reference);
        named != nullptr && !contains(sale.charges, named)) {
        sale.charges.push_back(named);
    }
    return sale;
}

} // namespace

Case loadDeliveryCase(Session& session, const std::vector<Delivery>& deliveries) {
    std::vector<Order> orders = session.shop().ordersById(pluck(deliveries, &Delivery::orderId));
    for (const Delivery& delivery : deliveries) {
        const auto order = std::ranges::find(orders, delivery.orderId, &Order::id);
        if (order == orders.end()) {
            orders.push_back(orderInBody(delivery));
        } else if (order->total && isSameAmount(*order->total, {0, order->total->currency})) {
            order->total = orderInBody(delivery).total;
        }
    }
    return loadCase(
        session, OrdersFrom::Shop,
        {.subjects = {.references = pluck(deliveries, &Delivery::reference)}, .orders = std::move(orders)},
        Reach::Tied);
}

std::optional<AttemptPlan> planIfHeld(const Delivery& delivery, const Case& loaded) {
    const Sale sale = saleOf(delivery, loaded);
    const QString why = whyDeliveryIsHeld(sale);
    if (why.isEmpty()) {
        return std::nullopt;
    }
    AttemptResult held{
        WorkState::Waiting, heldOutcome, why,
        std::clamp<Duration>((currentTime() - delivery.queuedAt) / 4, shortestPause, longestPause)};
    if (delivery.progress.outcome != heldOutcome) {
        return held;
    }
    return [held, references = pluck(sale.paid(), &Charge::reference)](Session& session,
                                                                       HttpClient& /*client*/) {
        if (const auto reread = attempt([&] { rereadFailedRefunds(session, references); }); !reread) {
            qWarning("held delivery: %s", qUtf8Printable(reread.error().message()));
        }
        return AttemptResult(held);
    };
}

Advice adviceOnHeld(const Delivery& delivery, const AttemptResult& result) {
    return {fill("The delivery of order %1 is held, because its payment went back.", delivery.orderId),
            result.detail,
            "Cancel the order in the shop. If a refund fails instead, the delivery goes out by itself.",
            NextAction::LookUp, delivery.reference};
}

} // namespace chargeonce
