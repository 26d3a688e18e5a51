#include "models/domain/eligibility.h"

#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/doubtful_reversal.h"

namespace chargeonce {
namespace {

using Orders = std::vector<const Order*>;
using enum RepairOutcome;

/// Another order that the charge was made for, and that cannot do without it.
const Order* otherOrderNeeding(const Charge& charge, const Sale& sale, const Ties& ties) {
    const Payer payer = ties.payers().of(charge);
    const bool isSomeoneElses = std::ranges::any_of(
        sale.orders, [&](const Order* order) { return ties.payers().of(*order).contradicts(payer); });
    for (const auto& [other, order] : ties.otherSalesNamedBy(charge)) {
        // The same customer's open order is a basket that they left for this one.
        const bool isWanted = order->state == OrderState::Fulfilled || isSomeoneElses;
        if (isWanted && other->paid().empty() && ties.customerOf(*other).matches(payer)) {
            return order;
        }
    }
    return nullptr;
}

Eligibility weakTie(const Charge& charge, const Sale& sale) {
    return {WeakTie, fill("%1 names %2, and nothing proves that it was made for it. A person must "
                          "repair this one by itself, and type the reference.",
                          charge.reference, ordersText(sale.orders))};
}

Eligibility notPaidExactly(const Charge& charge, const Sale& sale, const Cover& cover) {
    const Orders wanted = sale.notCancelled();
    if (!cover.cost) {
        return {AmountMismatch,
                fill("The amount of %1 cannot be read, so the payment cannot be compared with it.",
                     ordersText(wanted))};
    }
    const Orders closed =
        filtered(wanted, [](const Order* order) { return order->state != OrderState::Open; });
    if (!closed.empty() && cover.state == CoverState::Short &&
        charge.amount.currency == cover.cost->currency) {
        return {PaymentReused, fill("This payment already covers %1.", ordersText(closed))};
    }
    const QString instead = cover.state == CoverState::Paid
                                ? fill(" Use %1, which pays for it.", cover.kept.front()->reference)
                                : "";
    return {AmountMismatch, fill("Paystack holds %1, but the total of %2 is %3.%4",
                                 sale.stillCredited(charge), ordersText(wanted), *cover.cost, instead)};
}

std::optional<Eligibility> refusalOver(const Charge& needed, const Sale& sale, const Ties& ties) {
    if (needed.isBeingRefunded) {
        return Eligibility{Refunding, fill("Someone has begun to refund %1.", needed.reference)};
    }
    if (needed.hasUnlistedReversal()) {
        return Eligibility{NotPaid,
                           fill("Paystack is reversing %1, so it pays for nothing.", needed.reference)};
    }
    if (hasDoubtfulReversal(needed)) {
        return Eligibility{NotPaid, doubtfulReversalText(needed)};
    }
    if (const Order* other = otherOrderNeeding(needed, sale, ties)) {
        return Eligibility{PaymentReused, fill("%1 was made for order %2, and already covers it.",
                                               needed.reference, other->id)};
    }
    return std::nullopt;
}

Eligibility checkCover(const Charge& charge, const Sale& sale, const Ties& ties, Oversight oversight) {
    if (const auto refusal = refusalOver(charge, sale, ties)) {
        return *refusal;
    }
    const Cover cover = coverOf(sale, sale.notCancelled(), &charge);
    if (cover.state != CoverState::Paid || !contains(cover.kept, charge.id, &Charge::id)) {
        return notPaidExactly(charge, sale, cover);
    }
    const Orders open = sale.ordersIn(OrderState::Open);
    Eligibility result{Fulfilled,
                       fill("Paystack holds %1 for %2, which is still open.", cover.held, ordersText(open)),
                       copiesOf(open), pluck(cover.kept, &Charge::reference)};
    for (const Charge* needed : cover.kept) {
        if (const auto refusal = needed->id == charge.id ? std::nullopt : refusalOver(*needed, sale, ties)) {
            return *refusal;
        }
        if (oversight == Oversight::Unattended && sale.isWeak(*needed)) {
            return weakTie(*needed, sale);
        }
        result.restsOnWeakTie = result.restsOnWeakTie || sale.isWeak(*needed);
        result.disputed = needed->hasOpenDispute() ? needed->reference : result.disputed;
    }
    if (oversight == Oversight::Unattended && !result.disputed.isEmpty()) {
        return {NotPaid, fill("The customer is disputing %1, so a person must decide. Re-run fulfillment for "
                              "this reference alone to go ahead.",
                              result.disputed)};
    }
    return result;
}

} // namespace

Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Ties& ties,
                             Oversight oversight) {
    const Sale* tied = ties.saleOf(reference);
    const bool isRenewal = contains(ties.renewals, reference, &Charge::reference);
    const Sale unpaid{.orders = tied != nullptr || isRenewal ? Orders() : ties.ordersOf(reference)};
    const Sale& sale = tied != nullptr ? *tied : unpaid;
    if (sale.orders.empty()) {
        return {OrderNotFound, fill("No order is tied to the reference %1.", reference)};
    }
    if (charge != nullptr && oversight == Oversight::Unattended && sale.isWeak(*charge)) {
        return weakTie(*charge, sale);
    }
    if (sale.ordersIn(OrderState::Open).empty()) {
        const Orders fulfilled = sale.ordersIn(OrderState::Fulfilled);
        return fulfilled.empty()
                   ? Eligibility{NotOpen, fill("Order %1 is \"%2\", which is not an open status.",
                                               sale.orders.front()->id, sale.orders.front()->status)}
                   : Eligibility{AlreadyFulfilled, fill("Nothing to do: the shop has already fulfilled %1.",
                                                        ordersText(fulfilled))};
    }
    const auto own =
        charge == nullptr ? sale.charges.end() : std::ranges::find(sale.charges, charge->id, &Charge::id);
    if (own == sale.charges.end()) {
        return {NotPaid, fill("Paystack does not know the reference %1.", reference)};
    }
    if (sale.stillCredited(**own).minor == 0) {
        return {NotPaid, fill("This charge pays for nothing. At Paystack it is: %1.",
                              (*own)->statusLabel().toLower())};
    }
    return checkCover(**own, sale, ties, oversight);
}

} // namespace chargeonce
