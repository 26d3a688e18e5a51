#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/eligibility.h"
#include "models/domain/markers.h"
#include "models/domain/refund_ruling.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

using enum FindingKind;
using Charges = std::vector<const Charge*>;
using Orders = std::vector<const Order*>;

Charges inCurrency(const Charges& charges, Currency currency) {
    return filtered(charges,
                    [currency](const Charge* charge) { return charge->amount.currency == currency; });
}

QString partRefundStep(Money owed) {
    return fill("The %1 is part of a charge that an order needs, and ChargeOnce returns only whole charges. "
                "If it was not meant, ask Paystack for a partial refund.",
                owed);
}

/// Offers a refund where one would go ahead, naming the charges between `before` and `after`. Else it says
/// what stands in the way.
void adviseRefund(const Charges& surplus, const Sale& sale, const Ties& ties, const QString& before,
                  const QString& after, Finding& finding) {
    Advice& advice = finding.advice;
    const Charges spare = filtered(
        surplus, [&](const Charge* charge) { return contains(finding.references, charge->reference); });
    const Charges refundable = filtered(spare, [&](const Charge* charge) {
        return ruleOnTiedCharge(*charge, sale, ties).outcome == RefundOutcome::Refunded;
    });
    advice.action = NextAction::LookUp;
    advice.reference = spare.empty() ? finding.references.back() : spare.front()->reference;
    if (const Charge* doubted = firstInDoubt(sale.charges)) {
        advice.nextStep =
            doubted->hasUnlistedReversal()
                ? "Do not refund yet. Paystack is reversing a charge, and does not list the amount."
                : fill("Do not refund yet. The customer is disputing %1.", doubted->reference);
    } else if (spare.empty()) {
        advice.nextStep = partRefundStep(finding.amount);
    } else if (refundable.empty()) {
        const RefundRuling refusal = ruleOnTiedCharge(*spare.front(), sale, ties);
        advice.nextStep = "Do not refund yet. " + refusal.explanation;
        if (refusal.outcome == RefundOutcome::Kept) {
            finding.owedMinor = 0;
            advice.verdict = advice.verdict.section(". ", 0, -2) + ", and another order may need the money.";
        }
    } else {
        const bool hasFailed = std::ranges::any_of(refundable.front()->refunds, &Refund::hasFailed);
        advice.nextStep = (hasFailed ? "An earlier refund failed. " : "") + before +
                          toTexts(pluck(refundable, &Charge::reference)).join(" and ") + after;
        advice.action = NextAction::Refund;
        advice.reference = refundable.front()->reference;
    }
}

QString duplicateCause(const Charges& charges) {
    const auto [first, last] = std::ranges::minmax(pluck(charges, &Charge::createdAt));
    const QString gap = durationText(last - first);
    if (last - first < 10s) {
        return fill("Checkout was opened again within %1: a double click or an automatic retry.",
                    durationText(last - first + 1s));
    }
    if (charges.front()->paymentMethod() != charges.back()->paymentMethod()) {
        return fill(
            "The customer started again %1 later and paid another way, likely because the first payment "
            "did not seem to go through.",
            gap);
    }
    return fill("Checkout was opened again %1 later under a new reference: a reload, a second tab, or no "
                "confirmation after the first payment.",
                gap);
}

/// Weak ties alone do not show that one person paid twice.
bool isOneCustomers(const Charges& charges, const Sale& sale, const Ties& ties) {
    const Payer first = ties.payers().of(*charges.front());
    return std::ranges::none_of(charges, [&](const Charge* charge) { return sale.isWeak(*charge); }) ||
           std::ranges::all_of(
               charges, [&](const Charge* charge) { return ties.payers().of(*charge).matches(first); });
}

bool findDuplicateCharge(const Sale& sale, const Judging& judging) {
    if (sale.charges.size() < 2) {
        return false;
    }
    const Cover cover = coverOf(sale, sale.orders);
    Charges charges = cover.kept;
    charges.insert(charges.end(), cover.surplus.rbegin(), cover.surplus.rend());
    charges = inCurrency(charges, cover.excess.currency);
    if (charges.size() < 2 || cover.excess.minor <= 0) {
        return false;
    }
    const QString times = timesText(charges.size());
    if (!isOneCustomers(charges, sale, judging.ties)) {
        judging.report(PossibleDuplicate, Severity::Medium, cover.excess, sale.orders, charges).advice = {
            fill("May have been charged %1 for %2.", times, ordersText(sale.orders)),
            "Each payment names the order, and nothing shows that one person made them all.",
            "Ask the customer which payments are theirs, before any refund.", NextAction::LookUp,
            charges.back()->reference};
        return true;
    }
    Finding& finding =
        judging.report(DuplicateCharge, Severity::Critical, cover.excess, sale.orders, charges);
    // With a cancelled order in it, the other finding counts what is owed.
    finding.owedMinor = sale.ordersIn(OrderState::Cancelled).empty() ? cover.excess.minor : 0;
    finding.advice = {fill("Charged %1. %2 is owed.", times, cover.excess), duplicateCause(charges)};
    adviseRefund(cover.surplus, sale, judging.ties,
                 fill("Keep %1. Refund ", toTexts(pluck(cover.kept, &Charge::reference)).join(" and ")),
                 ", then tell the customer.", finding);
    if (std::ranges::any_of(charges, &Charge::hasUnlistedReversal)) {
        finding.owedMinor = 0;
        finding.advice.verdict = fill("Charged %1, and a reversal is under way.", times);
    }
    return true;
}

Advice unfulfilledAdvice(const Order& order, const Charge& charge, const Judging& judging) {
    Advice advice{.verdict = fill("Paid %1, but order %2 was never fulfilled.", *order.total, order.id),
                  .reference = charge.reference};
    if (!judging.context.shop.hasMarkers) {
        advice.cause = "The shop keeps no record of webhooks, so it is not known whether one arrived.";
        advice.nextStep = "Replay the webhook. If that has no effect, re-run fulfillment.";
        advice.action = NextAction::Replay;
    } else if (isRecorded(charge, judging.evidence.markers)) {
        advice.cause = "The webhook was recorded, and the handler stopped before it fulfilled the order.";
        advice.nextStep = "Re-run fulfillment. A replay would be ignored as already processed.";
        advice.action = NextAction::Fulfill;
    } else {
        advice.cause = "No webhook was recorded: it was lost, or the endpoint turned it away.";
        advice.nextStep = "Replay the webhook, so that the shop's own handler fulfills the order.";
        advice.action = NextAction::Replay;
    }
    const Eligibility repair = checkEligibility(charge.reference, &charge, judging.ties, Oversight::Person);
    if (repair.outcome != RepairOutcome::Fulfilled) {
        advice.nextStep =
            "ChargeOnce cannot repair this one, so settle it in the shop. " + repair.explanation;
        advice.action = NextAction::Verify;
    } else if (repair.restsOnWeakTie) {
        advice.cause += " The payment names the order, and nothing proves that it was made for it.";
        advice.nextStep.prepend("First ask the customer whether the payment is for this order. ");
    }
    return advice;
}

void findPaidNotFulfilled(const Sale& sale, const Judging& judging) {
    const Orders open = sale.ordersIn(OrderState::Open);
    const Cover cover = open.empty() ? Cover() : coverOf(sale);
    if (!cover.cost) {
        return;
    }
    // An order that was paid in full is still waiting after part of the money has gone back.
    const Charges charges = inCurrency(sale.holding(), cover.cost->currency);
    Charges byTime = charges;
    std::ranges::sort(byTime, {},
                      [](const Charge* charge) { return std::pair(charge->happenedAt(), charge->id); });
    Money paid{0, cover.cost->currency};
    const auto completing = std::ranges::find_if(byTime, [&](const Charge* charge) {
        paid = paid + sale.credited(*charge);
        return paid > *cover.cost || isSameAmount(paid, *cover.cost);
    });
    if (completing == byTime.end() || !judging.hasWaitedFor(**completing)) {
        return;
    }
    for (const Order* order : open) {
        judging.report(PaidNotFulfilled, Severity::High, *order->total, {order}, charges).advice =
            unfulfilledAdvice(*order, *cover.kept.front(), judging);
    }
}

bool findPaidButCancelled(const Sale& sale, const Judging& judging) {
    const Orders cancelled = sale.ordersIn(OrderState::Cancelled);
    const Cover cover = cancelled.empty() ? Cover() : coverOf(sale);
    if (cover.state == CoverState::Unknown) {
        return false;
    }
    bool isFound = false;
    for (const Currency currency :
         distinct(pluck(sale.holding(), [](const Charge* charge) { return charge->amount.currency; }))) {
        const Charges charges = inCurrency(sale.holding(), currency);
        const bool paysOthers = cover.cost && cover.cost->currency == currency;
        const Money held = paysOthers ? cover.excess : sumOf(charges, &Charge::held, currency);
        if (held.minor <= 0) {
            continue;
        }
        Finding& finding = judging.report(PaidButCancelled, Severity::High, held, cancelled, charges);
        finding.anchor += ' ' + currency.code();
        finding.owedMinor = held.minor;
        finding.advice = {
            fill("Paid for %1, which is marked \"%2\". %3 is owed.", ordersText(finding.orderIds),
                 cancelled.front()->status, held),
            charges.front()->channel.contains("transfer")
                ? "A bank transfer cleared after the shop had given up on the order."
                : "The order was closed without a refund, or the payment came after it was closed."};
        adviseRefund(cover.surplus, sale, judging.ties, "Refund ", ", or reopen the order and fulfill it.",
                     finding);
        isFound = true;
    }
    return isFound;
}

bool hasPaystackReference(const Order& order, const Judging& judging) {
    return !order.reference.text().trimmed().isEmpty() &&
           !judging.context.shop.matcher.belongsToAnotherShop(order.reference);
}

/// The order under whichever of its references Paystack has yet to be asked about.
std::optional<Order> withUnverifiedReference(Order order, const Judging& judging) {
    for (const Reference& reference : {order.reference, order.storedPayment}) {
        order.reference = reference;
        if (hasPaystackReference(order, judging) && !judging.context.verifiedUnpaid.contains(reference)) {
            return order;
        }
    }
    return std::nullopt;
}

/// A payment that names the order and is not tied to it may be a friend's, or made under another address.
void mentionUntiedPayment(const Sale& sale, const Judging& judging, Advice& advice) {
    for (const Charge* charge : filtered(judging.ties.untied, std::mem_fn(&Charge::holdsMoney))) {
        if (contains(judging.ties.otherSalesNamedBy(*charge), &sale,
                     [](const auto& named) { return named.first; })) {
            advice.verdict = advice.verdict.section(", but ", 0, 0) + ", but no payment is tied to it.";
            advice.nextStep =
                fill("%1 names this order, and is not shown to be this customer's. Ask them about it "
                     "before you ask them to pay.",
                     charge->reference);
            return;
        }
    }
}

void findFulfilledNotPaid(const Sale& sale, const Judging& judging) {
    if (!sale.paid().empty()) {
        return;
    }
    for (const Order* order : sale.ordersIn(OrderState::Fulfilled)) {
        if (!hasPaystackReference(*order, judging)) {
            continue;
        }
        if (const auto unverified = withUnverifiedReference(*order, judging)) {
            judging.assessment.unconfirmed.push_back(*unverified);
            continue;
        }
        const bool isKnown = contains(sale.charges, order->reference, &Charge::reference);
        Finding& finding = judging.report(FulfilledNotPaid, Severity::High, order->total.value_or(Money()),
                                          {order}, sale.charges);
        if (!isKnown) {
            finding.references.insert(finding.references.begin(), order->reference);
        }
        finding.advice = {fill("Order %1 was fulfilled, but nothing was paid.", order->id),
                          isKnown ? fill("Paystack has the charge as \"%1\". The shop may treat any answer "
                                         "from verify as a payment.",
                                         sale.charges.front()->status)
                                  : "Paystack does not know the order's reference. The shop may trust a "
                                    "callback or webhook without checking it.",
                          "Stop the delivery if you can, and ask the customer to pay.", NextAction::Verify,
                          order->reference};
        mentionUntiedPayment(sale, judging, finding.advice);
    }
}

void noteUnseenReferences(const Sale& sale, const Judging& judging) {
    for (const Order* order : sale.orders) {
        if (!contains(sale.charges, order->reference, &Charge::reference) &&
            hasPaystackReference(*order, judging) &&
            !contains(judging.ties.renewals, order->reference, &Charge::reference) && !sale.paid().empty() &&
            !judging.context.verifiedUnpaid.contains(order->reference)) {
            judging.assessment.partlySeen.push_back(*order);
        }
    }
}

void findRefundedButFulfilled(const Sale& sale, const Judging& judging) {
    const Charges paid = sale.paid();
    const bool wentBack =
        std::ranges::any_of(paid, [](const Charge* charge) { return charge->returned().minor > 0; });
    if (!wentBack || !sale.holding().empty()) {
        return;
    }
    const bool wasDisputed = std::ranges::any_of(paid, &Charge::hasLostDispute);
    for (const Order* order : sale.ordersIn(OrderState::Fulfilled)) {
        judging.report(RefundedButFulfilled, Severity::Low, order->total.value_or(Money()), {order}, paid)
            .advice = {
            fill(wasDisputed ? "The money for order %1 was charged back, but it still shows as fulfilled."
                             : "All the money for order %1 went back, but it still shows as fulfilled.",
                 order->id),
            wasDisputed ? "A dispute was lost, and the shop does not act on disputes."
                        : "It was refunded or reversed at Paystack, and the shop does not act on refunds.",
            wasDisputed ? "Stop the delivery if you can, and mark the order in the shop."
                        : "Mark the order refunded in the shop, or dismiss this if the refund was a goodwill "
                          "gesture.",
            NextAction::Verify, paid.front()->reference};
    }
}

bool findPaymentReused(const Sale& sale, const Judging& judging) {
    const Orders fulfilled = sale.ordersIn(OrderState::Fulfilled);
    const auto cost = fulfilled.size() < 2 ? std::nullopt : costOf(fulfilled);
    const Charges charges = cost ? inCurrency(sale.holding(), cost->currency) : Charges();
    if (charges.empty()) {
        return false;
    }
    const Money shortfall = *cost - paidBeforeRefunds(sale, cost->currency);
    if (shortfall.minor <= 0 || isSameAmount(shortfall, {0, cost->currency})) {
        return false;
    }
    Finding& finding = judging.report(PaymentReused, Severity::High, shortfall, fulfilled, charges);
    finding.advice = {
        fill("One payment was used for %1. The shop is %2 short.", ordersText(finding.orderIds), shortfall),
        "The payment's callback was opened again, and the shop does not check that a reference is unused.",
        "Cancel the extra orders, or ask the customer to pay for them.", NextAction::Verify,
        finding.references.front()};
    return true;
}

QString mismatchCause(Money paid, Money cost) {
    if (paid.minor * 100 == cost.minor || paid.minor == cost.minor * 100) {
        return "The amounts differ by a factor of 100: major and minor units (naira and kobo) were mixed up, "
               "in the "
               "checkout or in the profile's amount_unit.";
    }
    if (paid < cost) {
        return "A part payment, or the order changed after checkout was opened.";
    }
    return (paid - cost).minor <= cost.minor / 10
               ? "A surcharge, such as a fee or shipping, that the order's total leaves out."
               : "The order changed after checkout was opened, or the amount came from the browser.";
}

void findAmountMismatch(const Sale& sale, bool isExplained, const Judging& judging) {
    const Charges charges = sale.holding();
    const Orders wanted = sale.notCancelled();
    if (charges.empty() || wanted.empty() ||
        !std::ranges::all_of(wanted, [](const Order* order) { return order->total.has_value(); })) {
        return;
    }
    const auto cost = costOf(wanted);
    if (!cost || inCurrency(charges, cost->currency).size() < charges.size()) {
        Finding& finding = judging.report(AmountMismatch, Severity::High,
                                          cost.value_or(*wanted.front()->total), wanted, charges);
        finding.advice = {fill("The payment for %1 is in another currency.", ordersText(finding.orderIds)),
                          "Checkout sent another currency than the order's, or none, so that Paystack used "
                          "the account's own.",
                          "Compare the two amounts, then collect or refund the difference.",
                          NextAction::Verify, finding.references.front()};
        return;
    }
    const Money paid = paidBeforeRefunds(sale, cost->currency);
    if (isExplained || isSameAmount(paid, *cost) ||
        isSameAmount(paid, costOf(sale.orders).value_or(Money()))) {
        return;
    }
    // Refunding exactly the excess settles an overpayment; raising it again would invite a second refund.
    const Cover cover = coverOf(sale);
    if (cover.state == CoverState::Paid) {
        return;
    }
    const bool isShort = paid < *cost;
    const Money difference = isShort ? *cost - paid : paid - *cost;
    Finding& finding = judging.report(AmountMismatch, Severity::Medium, difference, wanted, charges);
    finding.owedMinor = cover.excess.minor;
    const QString ifOverpaid = finding.owedMinor > 0
                                   ? partRefundStep({finding.owedMinor, cost->currency})
                                   : "More than the excess has been refunded already. Check the refunds.";
    finding.advice = {fill("Paid %1 for %2, which costs %3: %4 too %5.", paid, ordersText(finding.orderIds),
                           *cost, difference, isShort ? "little" : "much"),
                      mismatchCause(paid, *cost),
                      isShort
                          ? fill("Ask the customer for the remaining %1, or refund the payment.", difference)
                          : ifOverpaid,
                      NextAction::Verify, finding.references.front()};
}

} // namespace

void judgeSale(const Sale& sale, const Judging& judging) {
    noteUnseenReferences(sale, judging);
    const bool isDuplicate = findDuplicateCharge(sale, judging);
    findPaidNotFulfilled(sale, judging);
    const bool isCancelled = findPaidButCancelled(sale, judging);
    findFulfilledNotPaid(sale, judging);
    findRefundedButFulfilled(sale, judging);
    const bool isReused = findPaymentReused(sale, judging);
    findAmountMismatch(sale, isDuplicate || isCancelled || isReused, judging);
}

} // namespace chargeonce
