#include "models/keys/reference_keys.h"

#include "models/session/session.h"

namespace chargeonce {
namespace {

/// Bounds the work of one call when a state filter matches few orders.
constexpr int maxBatchesPerPage = 50;

struct Judgement {
    KeyState state;
    QString explanation;
};

Judgement judgePaid(const Order& order, const Charge& charge, bool isRecorded) {
    using enum KeyState;
    if (order.state == OrderState::Fulfilled) {
        return {Completed, charge.holdsMoney() ? "Paid, and the order is fulfilled."
                                               : "Paid and fulfilled; the money has since gone back."};
    }
    if (!charge.holdsMoney()) {
        return {Failed, "Paid, and the money has since gone back."};
    }
    if (order.state == OrderState::Cancelled) {
        return {Failed, fill("Paid, but the order is \"%1\".", order.status)};
    }
    return {Pending, isRecorded ? "Paid and its webhook is recorded, but the order is still open."
                                : "Paid, and no webhook is recorded yet."};
}

Judgement judge(const Order& order, const std::optional<Charge>& charge, bool isRecorded) {
    using enum KeyState;
    if (order.state == OrderState::Unknown) {
        return {Pending,
                fill("Not checked: the status \"%1\" is in none of the profile's lists.", order.status)};
    }
    if (charge && charge->tookMoney()) {
        return judgePaid(order, *charge, isRecorded);
    }
    if (order.state == OrderState::Cancelled) {
        return {Failed, fill("The order is \"%1\".", order.status)};
    }
    const bool isFulfilled = order.state == OrderState::Fulfilled;
    if (!charge) {
        return {isFulfilled ? Completed : Pending,
                fill("The order is %1. Its payment is not checked: our copy of Paystack does not hold it.",
                     isFulfilled ? "fulfilled" : "open")};
    }
    if (charge->isInFlight()) {
        return {Pending, "Paystack is still processing the payment."};
    }
    if (isFulfilled) {
        return {Failed, "The order is fulfilled, but this reference took no money."};
    }
    if (charge->status == u"failed") {
        return {Failed, "The payment failed."};
    }
    return {Pending, "Checkout was opened and has not been paid. It still can be."};
}

/// The marker that records each charge's payment, where there is one.
std::unordered_map<Reference, Marker> markersOf(Mirror& mirror, const std::vector<Charge>& charges) {
    QHash<QString, const Charge*> byName;
    for (const Charge& charge : charges) {
        byName.insert(charge.reference.text(), &charge);
        byName.insert(toText(charge.id), &charge);
    }
    std::unordered_map<Reference, Marker> recorded;
    for (const Marker& marker : mirror.markersFor(charges)) {
        for (const Charge* charge : {byName.value(marker.eventId), byName.value(marker.reference.text())}) {
            if (charge && isRecorded(*charge, {marker})) {
                recorded.emplace(charge->reference, marker);
            }
        }
    }
    return recorded;
}

std::vector<ReferenceKey> judgeAll(Session& session, const std::vector<Order>& orders) {
    std::vector<Reference> references;
    std::ranges::transform(orders, std::back_inserter(references), &Order::reference);
    std::unordered_map<Reference, Charge> charges;
    std::vector<Charge> wanted = session.charges().byReference(references);
    for (const Charge& charge : wanted) {
        charges.emplace(charge.reference, charge);
    }
    for (const Reference& reference : references) {
        if (!charges.contains(reference)) {
            wanted.push_back({.reference = reference});
        }
    }
    const auto recorded = markersOf(session.mirror(), wanted);

    std::vector<ReferenceKey> keys;
    for (const Order& order : orders) {
        const auto itsEntry = [&](const auto& entries) {
            const auto entry = entries.find(order.reference);
            return entry == entries.end() ? std::nullopt : std::optional(entry->second);
        };
        keys.push_back(judgeReference(order, itsEntry(charges), itsEntry(recorded)));
    }
    return keys;
}

} // namespace

ReferenceKey judgeReference(Order order, std::optional<Charge> charge, std::optional<Marker> marker) {
    auto [state, explanation] = judge(order, charge, marker.has_value());
    return {std::move(order), std::move(charge), std::move(marker), state, std::move(explanation)};
}

Page<ReferenceKey> listReferenceKeys(Session& session, const ReferenceKeyFilter& filter,
                                     const PageRequest& request) {
    OrderFilter orderFilter{.search = filter.search, .withReferenceOnly = true};
    if (filter.state == KeyState::Completed) {
        orderFilter.state = OrderState::Fulfilled;
    }
    Page<ReferenceKey> page;
    if (filter.state == KeyState::Expired) {
        return page;
    }
    page.next = request.after;
    for (int batch = 0; batch < maxBatchesPerPage; ++batch) {
        const int room = request.limit - static_cast<int>(page.rows.size());
        const Page<Order> orders = session.mirror().orders(orderFilter, {page.next, room});
        for (ReferenceKey& key : judgeAll(session, orders.rows)) {
            if (!filter.state || key.state == filter.state) {
                page.rows.push_back(std::move(key));
            }
        }
        page.next = orders.next;
        if (!page.next || std::ssize(page.rows) >= request.limit) {
            break;
        }
    }
    return page;
}

} // namespace chargeonce
