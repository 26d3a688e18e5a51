#include "models/domain/refund_ruling.h"

#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/doubtful_reversal.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

using Charges = std::vector<const Charge*>;
using enum RefundOutcome;

/// An order that shows no sign of a payment may be what an untied one was for, if they are this close.
constexpr Duration samePurchaseWindow = std::chrono::days(7);

std::optional<RefundRuling> refusalIfInDoubt(const Charges& charges) {
    const Charge* doubted = firstInDoubt(charges);
    if (doubted == nullptr) {
        return std::nullopt;
    }
    if (doubted->hasUnlistedReversal()) {
        return RefundRuling{Reversing, fill("Paystack is reversing %1, and does not list the amount yet. Try "
                                            "again once it does.",
                                            doubted->reference)};
    }
    return RefundRuling{Disputed, fill("The customer is disputing %1, so a refund could pay them twice. "
                                       "Settle the dispute first.",
                                       doubted->reference)};
}

/// A charge can name an order without being tied to it: someone else paid, or another order has its
/// reference. It stays while that order lacks money, beyond what the `earlier` strays that name it hold.
std::optional<RefundRuling> refusalIfNamedOrderLacks(const Charge& charge, const Charges& earlier,
                                                     const Ties& ties) {
    const bool isTied = ties.saleOf(charge.reference) != nullptr;
    for (const auto& [sale, order] : ties.otherSalesNamedBy(charge)) {
        // A number in a reference that another customer's order holds is as likely chance.
        if (order->state == OrderState::Cancelled ||
            (isTied && order->id != charge.metadataOrderId &&
             ties.customerOf(*sale).contradicts(ties.payers().of(charge)))) {
            continue;
        }
        const Charges naming = filtered(earlier, [&, named = sale](const Charge* each) {
            return contains(ties.otherSalesNamedBy(*each), named,
                            [](const auto& other) { return other.first; }) &&
                   !ties.payers().of(*each).contradicts(ties.payers().of(charge));
        });
        // A payment that is only weakly tied to the order may be a stranger's, and this one the real one.
        const Cover cover = coverOf(*sale);
        const bool isSure = std::ranges::none_of(
            cover.kept, [named = sale](const Charge* kept) { return named->isWeak(*kept); });
        if (!cover.cost || !isSure ||
            cover.shortfall > sumOf(naming, &Charge::stillCredited, cover.cost->currency)) {
            return RefundRuling{
                Kept, fill(R"(%1 was made for order %2, which is "%3" and is not paid for without it.)",
                           charge.reference, order->id, order->status)};
        }
    }
    return std::nullopt;
}

RefundRuling refusalOfNeeded(const Charge& charge, const Sale& sale, const Cover& cover) {
    const QString orders = ordersText(sale.notCancelled());
    if (!cover.cost) {
        return {NotSurplus,
                fill("The total of %1 cannot be read, so nothing shows that this charge is extra.", orders)};
    }
    const QString instead =
        cover.surplus.empty() ? "" : fill(" The surplus is %1.", cover.surplus.front()->reference);
    if (&charge == cover.kept.front()) {
        return {Kept, fill("%1 pays for %2.%3", charge.reference, orders, instead)};
    }
    return {NotSurplus, fill("%1 is needed to cover %2.%3", charge.reference, orders, instead)};
}

/// Doubt about the charge itself is no bar: Paystack turns down a refund of money that has gone.
std::optional<RefundRuling> refusalIfKeptMayBeGone(const Charges& kept) {
    for (const Charge* other : kept) {
        if (hasDoubtfulReversal(*other)) {
            return RefundRuling{Reversing, doubtfulReversalText(*other)};
        }
        if (other->isBeingRefunded) {
            return RefundRuling{Reversing, fill("Someone has begun to refund %1, so this one may be needed.",
                                                other->reference)};
        }
    }
    return std::nullopt;
}

/// The charge and its possible duplicates, earliest paid first. Those that have gone back still count:
/// otherwise refunding one of a pair would make an orphan of the other, and both could go.
Charges groupOf(const Charge& charge, const Evidence& evidence, const RuleContext& context) {
    std::vector<Reference> references{charge.reference};
    for (const Finding& finding : assess(asFirstPaid(evidence), context).findings) {
        if (finding.kind == FindingKind::PossibleDuplicate &&
            contains(finding.references, charge.reference)) {
            references = finding.references;
        }
    }
    const std::unordered_set members(references.begin(), references.end());
    return distinct(filtered(pointersTo(evidence.charges),
                             [&](const Charge* each) { return members.contains(each->reference); }),
                    [](const Charge* each) { return std::pair(each->happenedAt(), each->id); });
}

/// Who made the charge, under any address that its card was used with.
Payer widestPayerOf(const Charge& charge, const Evidence& evidence, const Ties& ties) {
    Payer payer = ties.payers().of(charge);
    for (const Charge& other : evidence.charges) {
        if (!payer.cards.empty() && other.cardSignature == charge.cardSignature) {
            append(payer.addresses, ties.payers().of(other).addresses);
        }
    }
    return payer;
}

/// The customer's sales that lack money in the charge's currency, and could still be waiting for it.
std::vector<const Sale*> unpaidSalesOf(const Payer& payer, const Charge& charge, const Ties& ties) {
    return filtered(pointersTo(ties.sales), [&](const Sale* sale) {
        const Money shortfall = coverOf(*sale).shortfall;
        const Order& order = *sale->orders.front();
        const bool wasMeantToBePaid =
            !sale->holding().empty() || (order.state == OrderState::Fulfilled && !order.reference.isEmpty());
        return shortfall.currency == charge.amount.currency && shortfall.minor > 0 &&
               (wasMeantToBePaid ||
                abs(order.createdAt.value_or(charge.createdAt) - charge.createdAt) <= samePurchaseWindow) &&
               ties.customerOf(*sale).matches(payer);
    });
}

/// The sales that lack money which this untied charge may be meant for: those that one of its twins paid
/// toward, and those of the customer's `unpaid` that its amount fits, singly or together.
std::vector<const Sale*> salesShortOf(const Charge& charge, const Charges& strays, const Charges& group,
                                      const std::vector<const Sale*>& unpaid, const Ties& ties) {
    const Money together = sumOf(strays, &Charge::stillCredited, charge.amount.currency);
    const auto twinsSales =
        distinct(pluck(group, [&](const Charge* twin) { return ties.saleOf(twin->reference); }));
    const auto lacks = pluck(unpaid, [](const Sale* sale) { return coverOf(*sale).shortfall.minor; });
    const auto sharing = pluck(partsAddingUpTo(lacks, charge.credited().minor),
                               [&](std::size_t part) { return unpaid[part]; });
    return filtered(pointersTo(ties.sales), [&](const Sale* sale) {
        const Cover cover = coverOf(*sale);
        if (cover.shortfall.currency != charge.amount.currency || cover.shortfall.minor <= 0) {
            return false;
        }
        const Money paid = sale->credited(charge);
        const bool fits = isSameAmount(cover.shortfall, paid) || isSameAmount(cover.shortfall, together) ||
                          isSameAmount(*cover.cost, paid) || contains(sharing, sale);
        return std::ranges::binary_search(twinsSales, sale) || (fits && contains(unpaid, sale));
    });
}

/// For each of the first strays, the sale that it takes to cover.
std::vector<const Sale*> claimsOn(const Charges& strays, const std::vector<const Sale*>& needing) {
    std::vector<const Sale*> claims;
    for (const Sale* sale : needing) {
        // One minor unit short is paid.
        std::int64_t lack = coverOf(*sale).shortfall.minor;
        while (lack > 1 && claims.size() < strays.size()) {
            lack -= strays[claims.size()]->stillCredited().minor;
            claims.push_back(sale);
        }
    }
    return claims;
}

RefundRuling ruleOnUntied(const Charge& charge, const Ties& ties, const Evidence& evidence,
                          const RuleContext& context) {
    const Charges group = groupOf(charge, evidence, context);
    const auto isUntied = [&](const Charge* each) { return ties.saleOf(each->reference) == nullptr; };
    const Charges holding = filtered(group, std::mem_fn(&Charge::holdsMoney));
    const Charges strays = filtered(holding, isUntied);
    const bool keepsEarliest = group.size() > 1 && std::ranges::all_of(group, isUntied);
    const auto place = static_cast<std::size_t>(std::ranges::find(strays, &charge) - strays.begin());

    const auto refusalIfNamed = [&](std::size_t stray) {
        return refusalIfNamedOrderLacks(
            *strays[stray], Charges(strays.begin(), strays.begin() + static_cast<std::ptrdiff_t>(stray)),
            ties);
    };
    if (const auto refusal = refusalIfNamed(place)) {
        return *refusal;
    }
    const auto unpaid = unpaidSalesOf(widestPayerOf(charge, evidence, ties), charge, ties);
    const auto claims = claimsOn(strays, salesShortOf(charge, strays, group, unpaid, ties));
    if (place < claims.size()) {
        return {
            Kept,
            fill("%1 is tied to no order, but the same customer's %2 is not paid for without it. Tie it to "
                 "that order or, if the order is not wanted, cancel it in the shop first.",
                 charge.reference, ordersText(claims[place]->orders))};
    }
    if (holding.size() == 1 && ties.isRenewal(charge)) {
        return {NotSurplus, fill("%1 is a subscription's renewal.", charge.reference)};
    }
    if (place == 0 && keepsEarliest) {
        return {Kept, fill("%1 is the earliest paid of its group that still holds money, and is taken to be "
                           "the purchase itself.",
                           charge.reference)};
    }
    if (context.now <= charge.happenedAt() + gracePeriod) {
        return {NotSurplus, fill("%1 was paid under %2 ago, and its order may still be on its way.",
                                 charge.reference, durationText(gracePeriod))};
    }
    if (const auto refusal = refusalIfInDoubt(group)) {
        return *refusal;
    }

    Charges kept = filtered(holding, std::not_fn(isUntied));
    for (std::size_t stray = 0; stray < strays.size(); ++stray) {
        if (stray < std::max<std::size_t>(claims.size(), keepsEarliest ? 1 : 0) || refusalIfNamed(stray)) {
            kept.push_back(strays[stray]);
        }
    }
    QStringList warnings{
        "Nothing proves that this payment is extra. Ask the customer what it was for first."};
    for (const Sale* sale : filtered(unpaid, [&](const Sale* each) { return !contains(claims, each); })) {
        warnings.append(
            fill("The customer's %1 is %2 short.", ordersText(sale->orders), coverOf(*sale).shortfall));
    }
    return refusalIfKeptMayBeGone(kept).value_or(RefundRuling{
        .outcome = Refunded,
        .explanation = fill(holding.size() > 1 ? "%1 is tied to no order, and looks like a duplicate."
                                               : "%1 is tied to no order.",
                            charge.reference),
        .ground = holding.size() > 1 ? RefundGround::PossibleDuplicate : RefundGround::Orphan,
        .amount = charge.held(),
        .kept = pluck(kept, &Charge::reference),
        .warnings = warnings});
}

} // namespace

RefundRuling ruleOnTiedCharge(const Charge& charge, const Sale& sale, const Ties& ties) {
    const Cover cover = coverOf(sale);
    if (!contains(cover.surplus, &charge)) {
        return refusalOfNeeded(charge, sale, cover);
    }
    for (const auto& refusal : {refusalIfNamedOrderLacks(charge, {}, ties), refusalIfInDoubt(sale.charges),
                                refusalIfKeptMayBeGone(cover.kept)}) {
        if (refusal) {
            return *refusal;
        }
    }
    // Each amount is what its alert says is owed.
    RefundRuling ruling{.outcome = Refunded,
                        .amount = sale.notCancelled().empty() ? charge.held() : sale.stillCredited(charge),
                        .kept = pluck(cover.kept, &Charge::reference)};
    const Cover whole = coverOf(sale, sale.orders);
    const auto cancelled = sale.ordersIn(OrderState::Cancelled);
    if (contains(whole.surplus, &charge)) {
        ruling.ground = RefundGround::Surplus;
        ruling.explanation =
            fill("%1 is extra: %2 is covered without it.", charge.reference, ordersText(sale.orders));
    } else {
        ruling.ground = RefundGround::CancelledOrder;
        ruling.explanation = fill("%1 paid for %2, which is marked \"%3\".", charge.reference,
                                  ordersText(cancelled), cancelled.front()->status);
        ruling.warnings.append(
            "Check that the customer was not paid back another way, and did not get the goods.");
    }
    if (sale.isWeak(charge) ||
        std::ranges::any_of(whole.kept, [&](const Charge* kept) { return sale.isWeak(*kept); })) {
        ruling.ground =
            ruling.ground == RefundGround::Surplus ? RefundGround::PossibleDuplicate : ruling.ground;
        ruling.warnings.append(fill("Nothing proves that each payment that names %1 was made for it. "
                                    "Ask the customer first.",
                                    ordersText(sale.orders)));
    }
    if (whole.cost && whole.cost->currency != charge.amount.currency) {
        ruling.ground =
            ruling.ground == RefundGround::Surplus ? RefundGround::PossibleDuplicate : ruling.ground;
        ruling.warnings.append(
            "It is in another currency than its order. Ask the customer what it was for first.");
    }
    return ruling;
}

RefundRuling ruleOnRefund(const Reference& reference, const Evidence& evidence, const RuleContext& context) {
    const auto charge = std::ranges::find(evidence.charges, reference, &Charge::reference);
    if (charge == evidence.charges.end()) {
        return {NotPaid, fill("Paystack does not know %1. References are case-sensitive.", reference)};
    }
    if (!charge->tookMoney()) {
        return {NotPaid, fill("%1 took no money: Paystack has it as \"%2\".", reference, charge->status)};
    }
    const Ties ties(evidence, context.shop);
    const Sale* sale = ties.saleOf(reference);
    if ((sale != nullptr ? sale->stillCredited(*charge) : charge->stillCredited()).minor == 0) {
        return {AlreadyRefunded, fill("Nothing is left to return. %1 shows as: %2.", reference,
                                      charge->statusLabel().toLower())};
    }
    if (sale != nullptr) {
        return ruleOnTiedCharge(*charge, *sale, ties);
    }
    if (context.shop.matcher.belongsToAnotherShop(reference)) {
        return {NotSurplus, fill("By the profile, %1 is another shop's charge.", reference)};
    }
    if (contains(ties.otherSales, &*charge)) {
        return {NotSurplus,
                fill("%1 is a sale at a POS or a virtual terminal, which needs no order.", reference)};
    }
    return ruleOnUntied(*charge, ties, evidence, context);
}

QString nextRefundReference(const Charge& charge) {
    return fill("co_%1_%2", charge.id, std::ranges::count_if(charge.refunds, &Refund::hasFailed));
}

} // namespace chargeonce
