#include "models/domain/refund_ruling.h"

#include "models/core/collections.h"
#include "models/domain/doubtful_reversal.h"
#include "models/domain/rule_parts.h"
#include "models/domain/spare_charges.h"

namespace chargeonce {
namespace {

using Charges = std::vector<const Charge*>;
using enum RefundOutcome;

/// An order placed this close to an untied payment may be what it was for.
constexpr Duration samePurchaseWindow = 24h;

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

/// What its orders cost, less what is held for them. Empty if all are cancelled, or the cost is unknown.
std::optional<Money> lackOf(const Sale& sale) {
    const auto cost = costOf(sale.notCancelled());
    return cost ? std::optional(*cost - sumOf(sale.holding(), &Charge::stillCredited, cost->currency))
                : std::nullopt;
}

/// A charge can name an order without being tied to it: someone else paid, or another order has its
/// reference. It stays while that order lacks money, beyond what the `earlier` strays that name it hold.
std::optional<RefundRuling> refusalIfNamedOrderLacks(const Charge& charge, const Charges& earlier,
                                                     const Ties& ties, const ShopTraits& shop) {
    const Sale* own = ties.saleOf(charge.reference);
    for (const OrderId& id :
         charge.tiedByHand.isEmpty() ? shop.matcher.namedOrders(charge) : std::vector{charge.tiedByHand}) {
        const Sale* sale = ties.saleOf(id);
        if (sale == nullptr || sale == own) {
            continue;
        }
        const Order& order = **std::ranges::find(sale->orders, id, &Order::id);
        // A number in a reference that another customer's order holds is as likely chance.
        if (order.state == OrderState::Cancelled ||
            (own != nullptr && id != charge.metadataOrderId && !isSameCustomer(order, charge, shop))) {
            continue;
        }
        const Charges naming = filtered(
            earlier, [&](const Charge* each) { return contains(shop.matcher.namedOrders(*each), id); });
        if (const auto lack = lackOf(*sale);
            !lack || *lack > sumOf(naming, &Charge::stillCredited, lack->currency)) {
            return RefundRuling{
                Kept, fill(R"(%1 was made for order %2, which is "%3" and is not paid for without it.)",
                           charge.reference, id, order.status)};
        }
    }
    return std::nullopt;
}

RefundRuling refusalOfNeeded(const Charge& charge, const Sale& sale, const Charges& spare) {
    const QString orders = ordersText(pluck(sale.notCancelled(), &Order::id));
    if (!costOf(sale.notCancelled())) {
        return {NotSurplus,
                fill("The total of %1 cannot be read, so nothing shows that this charge is extra.", orders)};
    }
    const QString instead = spare.empty() ? "" : fill(" The surplus is %1.", spare.front()->reference);
    if (&charge == sale.holding().front()) {
        return {Kept, fill("%1 pays for %2.%3", charge.reference, orders, instead)};
    }
    return {NotSurplus, fill("%1 is needed to cover %2.%3", charge.reference, orders, instead)};
}

RefundRuling ruleOnTied(const Charge& charge, const Sale& sale, const Ties& ties, const ShopTraits& shop) {
    const Charges spare = spareCharges(sale);
    if (!contains(spare, &charge)) {
        return refusalOfNeeded(charge, sale, spare);
    }
    if (const auto refusal = refusalIfNamedOrderLacks(charge, {}, ties, shop)) {
        return *refusal;
    }
    if (const auto refusal = refusalIfInDoubt(sale.charges)) {
        return *refusal;
    }
    const auto cancelled = sale.ordersIn(OrderState::Cancelled);
    const Charges others = filtered(sale.holding(), [&](const Charge* other) { return other != &charge; });
    const auto cost = costOf(sale.orders);
    const bool isSurplus = &charge != sale.holding().front() && cost &&
                           sumOf(others, &Charge::stillCredited, cost->currency) >= *cost;
    RefundRuling ruling{
        .outcome = Refunded,
        .ground = isSurplus ? RefundGround::Surplus : RefundGround::CancelledOrder,
        // Each is what its alert says is owed.
        .amount = sale.notCancelled().empty() ? charge.held() : charge.stillCredited(),
        .kept = pluck(filtered(others, [&](const Charge* other) { return !contains(spare, other); }),
                      &Charge::reference)};
    ruling.explanation = isSurplus
                             ? fill("%1 is extra: %2 is covered without it.", charge.reference,
                                    ordersText(pluck(sale.orders, &Order::id)))
                             : fill("%1 paid for %2, which is marked \"%3\".", charge.reference,
                                    ordersText(pluck(cancelled, &Order::id)), cancelled.front()->status);
    if (!isSurplus) {
        ruling.warnings.append("Check that the customer was not paid back another way, and did not get the "
                               "goods.");
    }
    return ruling;
}

/// The charge and its possible duplicates, earliest paid first. Those that have gone back still count:
/// otherwise refunding one of a pair would make an orphan of the other, and both could go.
Charges groupOf(const Charge& charge, const Evidence& evidence, const RuleContext& context) {
    Evidence asPaid = evidence;
    for (Charge& each : asPaid.charges) {
        each.status = each.tookMoney() ? "success" : each.status;
        each.refunds.clear();
        each.disputes.clear();
    }
    std::vector<Reference> references{charge.reference};
    for (const Finding& finding : assess(asPaid, context).findings) {
        if (finding.kind == FindingKind::PossibleDuplicate &&
            contains(finding.references, charge.reference)) {
            references = finding.references;
        }
    }
    return distinct(filtered(pointersTo(evidence.charges),
                             [&](const Charge* each) { return contains(references, each->reference); }),
                    [](const Charge* each) { return std::pair(each->happenedAt(), each->id); });
}

/// The sales that lack money which this untied charge may be meant for: those that one of its twins paid
/// toward, and those of the same customer and day that its amount fits.
std::vector<const Sale*> salesShortOf(const Charge& charge, const Charges& group, const Ties& ties,
                                      const ShopTraits& shop) {
    const Currency currency = charge.amount.currency;
    const Money together =
        sumOf(filtered(group, [&](const Charge* each) { return contains(ties.untied, each); }),
              &Charge::stillCredited, currency);
    std::vector<const Sale*> sales;
    for (const Sale& sale : ties.sales) {
        const auto lack = lackOf(sale);
        if (!lack || lack->currency != currency || lack->minor <= 0) {
            continue;
        }
        const Order& order = *sale.orders.front();
        const bool fits = *lack == charge.credited() || *lack == together ||
                          costOf(sale.notCancelled()) == charge.credited();
        if (std::ranges::any_of(group, [&](const Charge* twin) { return contains(sale.charges, twin); }) ||
            (fits && isSameCustomer(order, charge, shop) &&
             abs(order.createdAt.value_or(charge.createdAt) - charge.createdAt) <= samePurchaseWindow)) {
            sales.push_back(&sale);
        }
    }
    return sales;
}

/// For each of the first strays, the sale that it takes to cover.
std::vector<const Sale*> claimsOn(const Charges& strays, const std::vector<const Sale*>& needing) {
    std::vector<const Sale*> claims;
    for (const Sale* sale : needing) {
        for (std::int64_t lack = lackOf(*sale)->minor; lack > 0 && claims.size() < strays.size();) {
            lack -= strays[claims.size()]->stillCredited().minor;
            claims.push_back(sale);
        }
    }
    return claims;
}

RefundRuling ruleOnUntied(const Charge& charge, const Ties& ties, const Evidence& evidence,
                          const RuleContext& context) {
    const Charges group = groupOf(charge, evidence, context);
    const auto isUntied = [&](const Charge* each) { return contains(ties.untied, each); };
    const Charges holding = filtered(group, std::mem_fn(&Charge::holdsMoney));
    const Charges strays = filtered(holding, isUntied);
    const auto shortSales = salesShortOf(charge, group, ties, context.shop);
    // An open order that nothing was paid for is as likely a basket left behind.
    const auto needing = filtered(shortSales, [](const Sale* sale) {
        return !sale->holding().empty() ||
               sale->ordersIn(OrderState::Open).size() < sale->notCancelled().size();
    });
    const bool keepsEarliest = group.size() > 1 && std::ranges::all_of(group, isUntied);
    const auto place = static_cast<std::size_t>(std::ranges::find(strays, &charge) - strays.begin());
    const auto refusalIfNamed = [&](const Charge* stray) {
        return refusalIfNamedOrderLacks(*stray, Charges(strays.begin(), std::ranges::find(strays, stray)),
                                        ties, context.shop);
    };
    if (const auto refusal = refusalIfNamed(&charge)) {
        return *refusal;
    }
    const auto claims = claimsOn(strays, needing);
    if (place < claims.size()) {
        return {Kept, fill("%1 is tied to no order, but the same customer's %2 is not paid for without it.",
                           charge.reference, ordersText(pluck(claims[place]->orders, &Order::id)))};
    }
    if (place == 0 && keepsEarliest) {
        return {Kept, fill("%1 is the earliest paid of its group that still holds money, and is taken to be "
                           "the purchase itself.",
                           charge.reference)};
    }
    if (holding.size() == 1 && charge.hasPlan) {
        return {NotSurplus, fill("%1 is a subscription's renewal.", charge.reference)};
    }
    if (context.now <= charge.happenedAt() + gracePeriod) {
        return {NotSurplus, fill("%1 was paid under %2 ago, and its order may still be on its way.",
                                 charge.reference, durationText(gracePeriod))};
    }
    if (const auto refusal = refusalIfInDoubt(group)) {
        return *refusal;
    }
    RefundRuling ruling{.outcome = Refunded,
                        .ground = holding.size() > 1 ? RefundGround::PossibleDuplicate : RefundGround::Orphan,
                        .amount = charge.held()};
    const auto keptStrays = std::max<std::ptrdiff_t>(std::ssize(claims), keepsEarliest ? 1 : 0);
    for (const Charge* other : holding) {
        if (!isUntied(other) || std::ranges::find(strays, other) - strays.begin() < keptStrays ||
            refusalIfNamed(other)) {
            ruling.kept.push_back(other->reference);
        }
    }
    ruling.explanation = fill(holding.size() > 1 ? "%1 is tied to no order, and looks like a duplicate."
                                                 : "%1 is tied to no order.",
                              charge.reference);
    ruling.warnings.append(
        "Nothing proves that this payment is extra. Ask the customer what it was for first.");
    for (const Sale* sale :
         filtered(shortSales, [&](const Sale* each) { return !contains(needing, each); })) {
        ruling.warnings.append(fill("It may have been meant for %1, which is unpaid and costs the same.",
                                    ordersText(pluck(sale->orders, &Order::id))));
    }
    return ruling;
}

} // namespace

RefundRuling ruleOnRefund(const Reference& reference, const Evidence& evidence, const RuleContext& context) {
    const auto charge = std::ranges::find(evidence.charges, reference, &Charge::reference);
    if (charge == evidence.charges.end()) {
        return {NotPaid, fill("Paystack does not know %1. References are case-sensitive.", reference)};
    }
    if (!charge->tookMoney()) {
        return {NotPaid, fill("%1 took no money: Paystack has it as \"%2\".", reference, charge->status)};
    }
    if (!charge->holdsMoney()) {
        return {AlreadyRefunded, fill("Nothing is left to return. %1 shows as: %2.", reference,
                                      charge->statusLabel().toLower())};
    }
    const Ties ties = tie(evidence, context.shop);
    const Sale* sale = ties.saleOf(reference);
    if (sale == nullptr && !contains(ties.untied, &*charge)) {
        return {NotSurplus, fill("By the profile, %1 is another shop's charge.", reference)};
    }
    RefundRuling ruling = sale != nullptr ? ruleOnTied(*charge, *sale, ties, context.shop)
                                          : ruleOnUntied(*charge, ties, evidence, context);
    // Doubt about the charge itself is no bar: Paystack turns down a refund of money that has gone.
    for (const Charge& other : evidence.charges) {
        if (contains(ruling.kept, other.reference) && hasDoubtfulReversal(other)) {
            return {Reversing, doubtfulReversalText(other)};
        }
    }
    return ruling;
}

QString nextRefundReference(const Charge& charge) {
    return fill("co_%1_%2", charge.id, std::ranges::count_if(charge.refunds, &Refund::hasFailed));
}

} // namespace chargeonce
