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

/// Joins the payments that `customerOf` gives the same name, and that are alike and close in time.
template <class CustomerOf>
void chainTwins(const std::vector<Payment>& payments, Chains& chains, const CustomerOf& customerOf) {
    using Likeness = std::tuple<std::int64_t, Currency, QString>;
    std::vector<std::tuple<Likeness, Moment, std::size_t>> sorted;
    for (std::size_t index = 0; index < payments.size(); ++index) {
        const Charge& charge = *payments[index].charge;
        if (const QString customer = customerOf(charge); !customer.isEmpty()) {
            sorted.emplace_back(Likeness(charge.amount.minor, charge.amount.currency, customer),
                                charge.createdAt, index);
        }
    }
    std::ranges::sort(sorted);
    for (std::size_t later = 1; later < sorted.size(); ++later) {
        const auto& [likeness, time, index] = sorted[later];
        const Payment* joined = nullptr;
        for (std::size_t earlier = later; earlier-- > 0;) {
            const auto& [otherLikeness, otherTime, other] = sorted[earlier];
            if (otherLikeness != likeness || time - otherTime > duplicateWindow) {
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

bool coversOwnOrder(const Payment& payment) {
    if (payment.sale == nullptr || payment.sale->holding().size() > payment.sale->orders.size()) {
        return false;
    }
    return payment.sale->ordersIn(OrderState::Cancelled).empty();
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
    const bool areSeparate = std::ranges::all_of(twins, coversOwnOrder);
    const auto [first, last] = std::ranges::minmax(pluck(charges, &Charge::createdAt));

    Finding& finding =
        judging.report(FindingKind::PossibleDuplicate, areSeparate ? Severity::Low : Severity::Medium,
                       allButOne, distinct(orders, &Order::id), charges);
    finding.anchor = toText(std::ranges::min(pluck(charges, &Charge::id)));
    finding.advice = {
        fill(areSeparate ? "Paid %1 %2, for separate orders."
                         : "May have been charged %2 for one purchase of %1.",
             each, timesText(charges.size())),
        fill("The same customer started these payments within %1. %2", durationText(last - first + 1s),
             areSeparate
                 ? "Each has its own order, but a double click can make two orders."
                 : "They are not all tied to an order: the shop may have kept only one attempt's reference."),
        "Ask the customer whether they meant to buy more than once, before any refund.", NextAction::LookUp,
        finding.references.back()};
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
    append(payments, pluck(filtered(judging.ties.untied, std::mem_fn(&Charge::holdsMoney)),
                           [](const Charge* charge) { return Payment{charge, nullptr}; }));

    Chains chains(payments.size());
    chainTwins(payments, chains, [&](const Charge& charge) {
        return judging.context.shop.matcher.identifiesCustomer(charge.email) ? charge.email.text()
                                                                             : QString();
    });
    chainTwins(payments, chains, [](const Charge& charge) { return charge.cardSignature; });

    std::vector<std::vector<Payment>> groups(payments.size());
    for (std::size_t index = 0; index < payments.size(); ++index) {
        groups[chains.find_set(index)].push_back(payments[index]);
    }
    for (const auto& group : groups) {
        if (group.size() > 1) {
            reportTwins(group, judging);
        } else if (group.size() == 1 && group.front().sale == nullptr && !group.front().charge->hasPlan &&
                   judging.hasWaitedFor(*group.front().charge)) {
            reportOrphan(*group.front().charge, judging);
        }
    }
}

} // namespace chargeonce
