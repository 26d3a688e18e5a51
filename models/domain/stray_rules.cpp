#include "models/core/collections.h"
#include "models/domain/rule_parts.h"

#include <boost/pending/disjoint_sets.hpp>

namespace chargeonce {
namespace {

/// A charge that holds money, with the sale that it is tied to, if any.
struct Payment {
    const Charge* charge = nullptr;
    const Sale* sale = nullptr;

    bool sharesOrderWith(const Payment& other) const { return sale != nullptr && sale == other.sale; }
};

using Chains = boost::disjoint_sets_with_storage<>;

/// Payments that have the same one are the same customer's, for what may be the same thing.
using Likeness = std::tuple<QString, std::int64_t, Currency, OrderId>;
using Candidates = std::vector<std::tuple<Likeness, Moment, std::size_t>>;

/// Joins the payments that are alike and within `window` of each other, unless they are for one order.
void chainTwins(Candidates sorted, Duration window, const std::vector<Payment>& payments, Chains& chains) {
    std::ranges::sort(sorted);
    for (std::size_t later = 1; later < sorted.size(); ++later) {
        const auto& [likeness, time, index] = sorted[later];
        const Payment* joined = nullptr;
        for (std::size_t earlier = later; earlier-- > 0;) {
            const auto& [otherLikeness, otherTime, other] = sorted[earlier];
            if (otherLikeness != likeness || time - otherTime > window) {
                break;
            }
            if (payments[index].sharesOrderWith(payments[other])) {
                continue;
            }
            chains.union_set(index, other);
            // Anything earlier is already chained to one of two payments for different orders.
            if (joined != nullptr && !joined->sharesOrderWith(payments[other])) {
                break;
            }
            joined = &payments[other];
        }
    }
}

/// The orders that the charge says it is for. A number in a reference may be a customer's, so it is taken
/// for an order's only together with the amount.
std::vector<Likeness> claimsOf(const Charge& charge, const QString& customer, const Judging& judging,
                               bool readsReference) {
    std::vector<Likeness> claims;
    if (judging.ties.isRenewal(charge)) {
        return claims;
    }
    if (looksLikeOrderId(charge.metadataOrderId)) {
        claims.emplace_back(customer, 0, charge.amount.currency, charge.metadataOrderId);
    }
    for (const OrderId& id :
         readsReference ? judging.context.shop.matcher.namedOrders(charge) : std::vector<OrderId>()) {
        if (looksLikeOrderId(id)) {
            claims.emplace_back(customer, charge.amount.minor, charge.amount.currency, id);
        }
    }
    return claims;
}

/// Chains the payments of each customer, as `customerOf` tells customers apart.
void chainByCustomer(const std::vector<Payment>& payments, QString (Payers::*customerOf)(const Charge&) const,
                     const Judging& judging, Chains& chains) {
    Candidates equal;
    for (std::size_t index = 0; index < payments.size(); ++index) {
        const Charge& charge = *payments[index].charge;
        if (const QString customer = (judging.ties.payers().*customerOf)(charge); !customer.isEmpty()) {
            equal.emplace_back(Likeness(customer, charge.amount.minor, charge.amount.currency, {}),
                               charge.createdAt, index);
        }
    }
    std::ranges::sort(equal);

    Candidates renewals;
    Candidates naming;
    std::set<Likeness> hourly;
    for (std::size_t place = 0; place < equal.size(); ++place) {
        const auto& [likeness, time, index] = equal[place];
        const Charge& charge = *payments[index].charge;
        // The patterns are slow, and matter only beside an equal payment.
        const bool hasEqual = (place > 0 && std::get<0>(equal[place - 1]) == likeness) ||
                              (place + 1 < equal.size() && std::get<0>(equal[place + 1]) == likeness);
        for (const Likeness& claim : claimsOf(charge, std::get<0>(likeness), judging, hasEqual)) {
            naming.emplace_back(claim, time, index);
        }
        if (judging.ties.isRenewal(charge)) {
            renewals.push_back(equal[place]);
        }
        if (charge.isPlanHourly) {
            hourly.insert(likeness);
        }
    }
    std::erase_if(renewals, [&](const auto& renewal) { return hourly.contains(std::get<0>(renewal)); });
    chainTwins(std::move(equal), duplicateWindow, payments, chains);
    chainTwins(std::move(renewals), shortestRenewalGap - 1us, payments, chains);
    chainTwins(std::move(naming), Duration::max(), payments, chains);
}

bool coversOwnOrder(const Payment& payment) {
    if (payment.sale == nullptr || payment.sale->holding().size() > payment.sale->orders.size()) {
        return false;
    }
    return payment.sale->ordersIn(OrderState::Cancelled).empty();
}

/// An order that more than one of the charges names.
OrderId orderNamedTwice(const std::vector<const Charge*>& charges, const Judging& judging) {
    std::map<OrderId, int> counts;
    for (const Charge* charge : charges) {
        for (const OrderId& id : judging.context.shop.matcher.namedOrders(*charge)) {
            counts[id] += looksLikeOrderId(id) ? 1 : 0;
        }
    }
    const auto twice = std::ranges::find_if(counts, [](const auto& count) { return count.second > 1; });
    return twice == counts.end() ? OrderId() : twice->first;
}

void reportTwins(std::vector<Payment> twins, const Judging& judging) {
    std::ranges::sort(twins, {}, [](const Payment& twin) {
        return std::tuple(twin.sale == nullptr, twin.charge->happenedAt(), twin.charge->id);
    });
    const auto charges = pluck(twins, &Payment::charge);
    std::vector<const Order*> orders;
    for (const Payment& twin : twins) {
        append(orders, twin.sale != nullptr ? twin.sale->orders : std::vector<const Order*>());
    }
    const Money each = charges.front()->amount;
    const Money allButOne = sumOf(charges, &Charge::held, each.currency) - charges.front()->held();
    const bool areRenewals =
        std::ranges::all_of(charges, [&](const Charge* charge) { return judging.ties.isRenewal(*charge); });
    const OrderId named = areRenewals ? OrderId() : orderNamedTwice(charges, judging);
    const bool areSeparate = !areRenewals && named.isEmpty() && std::ranges::all_of(twins, coversOwnOrder);
    const auto [first, last] = std::ranges::minmax(pluck(charges, &Charge::createdAt));
    const QString times = timesText(charges.size());
    const QString within = durationText(last - first + 1s);

    Finding& finding =
        judging.report(FindingKind::PossibleDuplicate, areSeparate ? Severity::Low : Severity::Medium,
                       allButOne, distinct(orders, &Order::id), charges);
    finding.anchor = toText(std::ranges::min(pluck(charges, &Charge::id)));
    Advice& advice =
        finding.advice = {fill("May have been charged %1 for one purchase of %2.", times, each),
                          fill("The same customer started these payments within %1. ", within),
                          "Ask the customer whether they meant to buy more than once, before any refund.",
                          NextAction::LookUp, finding.references.back()};
    if (areRenewals) {
        advice.verdict = fill("A subscription of %1 was renewed %2 within %3.", each, times, within);
        advice.cause = "The customer may hold the same subscription more than once, after signing up twice.";
        advice.nextStep = "Check the customer's subscriptions at Paystack, and cancel any that is extra.";
        if (std::ranges::none_of(charges, &Charge::hasPlan)) {
            judging.assessment.unknownPlans.push_back(finding.references.back());
        }
    } else if (!named.isEmpty()) {
        advice.cause += fill("They name the same order, %1.", named);
    } else if (areSeparate) {
        advice.verdict = fill("Paid %1 %2, for separate orders.", each, times);
        advice.cause += "Each has its own order, but a double click can make two orders.";
    } else {
        advice.cause +=
            "They are not all tied to an order: the shop may have kept only one attempt's reference.";
    }
}

void reportOrphan(const Charge& charge, const Judging& judging) {
    const auto named = judging.context.shop.matcher.namedOrders(charge);
    judging.report(FindingKind::OrphanPayment, Severity::Medium, charge.held(), {}, {&charge}).advice = {
        fill("%1 was paid, and no order is tied to it.", charge.held()),
        named.empty() ? "The order was never saved or now holds another reference, or the payment came from "
                        "a payment page or another shop."
                      : fill("It names order %1, which does not exist or is not shown to be this customer's.",
                             named.back()),
        "Look the customer up to find the order, or refund the payment.", NextAction::LookUp,
        charge.reference};
}

} // namespace

void judgeStrayCharges(const Judging& judging) {
    std::vector<Payment> payments;
    for (const Sale& sale : judging.ties.sales) {
        append(payments, pluck(sale.holding(), [&](const Charge* charge) { return Payment{charge, &sale}; }));
    }
    // Where orders may be hidden, a charge with none in sight proves nothing.
    auto strays = judging.context.shop.mayHideOrders ? std::vector<const Charge*>() : judging.ties.untied;
    append(strays, judging.ties.renewals);
    append(payments, pluck(filtered(strays, std::mem_fn(&Charge::holdsMoney)),
                           [](const Charge* charge) { return Payment{charge, nullptr}; }));

    Chains chains(payments.size());
    chainByCustomer(payments, &Payers::addressOf, judging, chains);
    chainByCustomer(payments, &Payers::cardOf, judging, chains);

    std::vector<std::vector<Payment>> groups(payments.size());
    for (std::size_t index = 0; index < payments.size(); ++index) {
        groups[chains.find_set(index)].push_back(payments[index]);
    }
    for (const auto& group : groups) {
        if (group.size() > 1) {
            reportTwins(group, judging);
        } else if (group.size() == 1 && group.front().sale == nullptr &&
                   !judging.ties.isRenewal(*group.front().charge) &&
                   judging.hasWaitedFor(*group.front().charge)) {
            reportOrphan(*group.front().charge, judging);
        }
    }
}

} // namespace chargeonce
