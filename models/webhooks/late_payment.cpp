#include "models/webhooks/late_payment.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/repair.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"

#include <algorithm>

namespace chargeonce {
namespace {

/// The references that the orders name, and that none of the charges has.
std::vector<Reference> namedBesides(const Sale& sale, const std::vector<const Charge*>& charges) {
    auto named = pluck(sale.orders, &Order::reference);
    append(named, pluck(sale.orders, &Order::storedPayment));
    return filtered(distinct(std::move(named)), [&](const Reference& reference) {
        return !reference.isEmpty() && !contains(charges, reference, &Charge::reference);
    });
}

/// The orders name something that is no charge of Paystack's, such as a receipt, and no charge that paid.
bool mayBePaidElsewhere(const Sale& sale) {
    return !namedBesides(sale, sale.charges).empty() &&
           std::ranges::none_of(sale.paid(), [&](const Charge* charge) {
               return sale.strengthOf(*charge) == TieStrength::Certain;
           });
}

bool isPaidWithout(const Charge& charge, Sale sale) {
    std::erase_if(sale.charges, [&](const Charge* each) { return each->id == charge.id; });
    return coverOf(sale).isCovered();
}

/// Null if the charge holds no money for any order, and so leaves nothing to decide.
const Sale* saleHolding(const Charge& charge, const Ties& ties) {
    const Sale* sale = ties.saleOf(charge.reference);
    return sale != nullptr && contains(sale->holding(), charge.id, &Charge::id) ? sale : nullptr;
}

AttemptResult judge(const Charge& charge, const Sale& sale, const AttemptResult& ifOwn) {
    if (isPaidWithout(charge, sale)) {
        return {WorkState::Refused, ifOwn.outcome,
                "Another payment has paid for its order, so the customer may have paid twice."};
    }
    const Cover cover = coverOf(sale);
    if (cover.cost && cover.state != CoverState::Paid) {
        // A partial refund since then does not make the payment wrong, nor does an order cancelled since.
        const Money paid = paidBeforeRefunds(sale, cover.cost->currency);
        if (!isSameAmount(paid, *cover.cost) && paid != costOf(sale.orders)) {
            return {WorkState::Refused, codeOf(RepairOutcome::AmountMismatch),
                    fill("The shop has already fulfilled %1, at a total of %2, and this payment is %3.",
                         ordersText(sale.notCancelled()), *cover.cost, charge.amount)};
        }
    }
    if (mayBePaidElsewhere(sale)) {
        return {
            WorkState::Refused, ifOwn.outcome,
            fill("Its order was fulfilled under %1, which Paystack does not know, so the customer may have "
                 "paid twice.",
                 namedBesides(sale, sale.charges).front())};
    }
    return ifOwn;
}

} // namespace

AttemptPlan planLatePayment(const Charge& charge, const Ties& ties, const AttemptResult& ifOwn) {
    const Sale* sale = saleHolding(charge, ties);
    if (sale == nullptr) {
        return ifOwn;
    }
    // An attempt that our copy has as abandoned may have been paid since.
    const auto unread = namedBesides(*sale, sale->paid());
    if (unread.empty() || isPaidWithout(charge, *sale)) {
        return judge(charge, *sale, ifOwn);
    }
    return [charge, unread, ifOwn](Session& session, HttpClient& /*client*/) {
        Sync sync(session, session.backgroundPaystack());
        for (const Reference& reference : unread) {
            sync.refresh(reference);
        }
        const Case loaded = loadCase(session, OrdersFrom::Shop, {.reported = {charge}}, Reach::Tied);
        const Sale* current = saleHolding(charge, loaded.ties);
        return current != nullptr ? judge(charge, *current, ifOwn) : AttemptResult(ifOwn);
    };
}

bool hasPaidForItsOrders(const Reference& payment, const Ties& ties) {
    const Sale* sale = ties.saleOf(payment);
    if (sale == nullptr || sale->ordersIn(OrderState::Fulfilled).size() != sale->orders.size()) {
        return false;
    }
    const Cover cover = coverOf(*sale);
    return cover.state == CoverState::Paid && cover.surplus.empty() &&
           contains(cover.kept, payment, &Charge::reference) && !mayBePaidElsewhere(*sale);
}

} // namespace chargeonce
