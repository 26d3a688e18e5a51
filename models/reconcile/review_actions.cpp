#include "models/reconcile/review_actions.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/paystack/sync.h"
#include "models/reconcile/review_rows.h"
#include "models/reconcile/review_store.h"
#include "models/session/session.h"
#include "models/workspace/changes_under_way.h"
#include "models/workspace/hand_ties.h"

namespace chargeonce {
namespace {

[[noreturn]] void refuse(const QString& why) {
    throw Failure(FailureKind::Refused, why);
}

/// The change and its audit row commit together.
void record(Session& session, const AuditIntent& intent, const QString& after,
            const std::function<void(const Remark&)>& change) {
    const Remark remark{intent.reason, session.actor(), currentTime()};
    Transaction transaction(session.workspace().connection());
    change(remark);
    session.audit().finish(session.audit().begin(remark.by, intent), {"done", after});
    transaction.commit();
}

QString subjectOf(const ReviewRow& payment) {
    return payment.reference.isEmpty() && payment.transaction ? standInReference(*payment.transaction).text()
                                                              : payment.reference.text();
}

std::vector<Charge> storedCharges(Session& session, const ReviewRow& payment) {
    return payment.reference.isEmpty()
               ? session.charges().byId({payment.transaction.value_or(TransactionId())})
               : session.charges().byReference({payment.reference});
}

struct TiePlan {
    HandTie tie;
    QString preview;
};

/// The payment as Paystack has it now; with no key, as our copy or else the reviewer's file has it.
Charge currentPayment(Session& session, const ReviewRow& payment) {
    const bool canAsk = !session.setup().credentials.paystackKey.isEmpty() && !payment.reference.isEmpty();
    if (canAsk && !Sync(session, session.paystack()).refresh(payment.reference)) {
        refuse(fill("Paystack does not know the reference %1.", payment.reference));
    }
    if (const auto stored = storedCharges(session, payment); !stored.empty()) {
        return stored.front();
    }
    if (!payment.isStray) {
        refuse(fill("No stray payment %1 is known. Give the Paystack key, or the file that lists it.",
                    subjectOf(payment)));
    }
    return {.id = payment.transaction.value_or(TransactionId()),
            .reference = Reference(subjectOf(payment)),
            .status = "success",
            .amount = payment.amount,
            .createdAt = payment.at,
            .paidAt = payment.at,
            .email = payment.email};
}

TiePlan planTie(Session& session, const ReviewRow& payment, const OrderId& orderId) {
    if (!payment.isCharge) {
        refuse("Only a payment can be tied to an order. Choose the stray charge.");
    }
    requirePrimary(session);
    Case loaded =
        loadCase(session, OrdersFrom::Shop,
                 {.subjects = {.orders = {orderId}}, .charges = {currentPayment(session, payment)}});
    Evidence& evidence = loaded.evidence;
    const Charge& charge = evidence.charges.front();
    const auto order = std::ranges::find(evidence.orders, orderId, &Order::id);
    if (order == evidence.orders.end()) {
        refuse(fill("The shop has no order \"%1\". Check the order's id.", orderId));
    }
    if (const Sale* sale = loaded.ties.saleOf(charge.reference); sale != nullptr && !sale->isWeak(charge)) {
        refuse(fill("%1 is already tied to %2. Only a stray payment can be tied by hand.", charge.reference,
                    ordersText(pluck(sale->orders, &Order::id))));
    }
    if (!charge.holdsMoney()) {
        refuse(fill("%1 holds no money. At Paystack it is: %2.", charge.reference,
                    charge.statusLabel().toLower()));
    }
    if (charge.isBeingRefunded) {
        refuse(fill("Someone has begun to refund %1.", charge.reference));
    }
    if (session.matcher().belongsToAnotherShop(charge.reference)) {
        refuse(fill("The profile lists %1 as another shop's reference, under [matching].", charge.reference));
    }
    evidence.charges.front().tiedByHand = orderId;
    QStringList sentences{fill("%1 from %2 will count toward order %3 (%4, \"%5\").", charge.stillCredited(),
                               charge.email.isEmpty() ? "an unknown customer" : charge.email.text(), orderId,
                               order->total ? toText(*order->total) : "amount unknown", order->status)};
    if (!order->email.isEmpty() && order->email != charge.email) {
        sentences.append(fill("The order is under another address, %1.", order->email));
    }
    const auto findings = filtered(assessNow(session, evidence).findings, [&](const Finding& finding) {
        return contains(finding.orderIds, orderId);
    });
    sentences.append(findings.empty() ? "Nothing is then wrong with the order." : "Then:");
    for (const Finding& finding : findings) {
        sentences.append(finding.advice.verdict);
    }
    const bool hasReference = charge.reference != standInReference(charge.id);
    return {{charge.id == TransactionId() ? std::nullopt : std::optional(charge.id),
             hasReference ? charge.reference : Reference(), orderId},
            sentences.join(' ')};
}

HandTie findTie(Session& session, const ReviewRow& payment) {
    const Charge named{.id = payment.transaction.value_or(TransactionId()), .reference = payment.reference};
    for (const HandTie& tie : HandTieStore(session.workspace()).all()) {
        if (tie.isOf(named)) {
            return tie;
        }
    }
    refuse(fill("%1 was not tied by hand, so there is nothing to undo.", subjectOf(payment)));
}

/// For use in the tie's transaction: a refund may have begun, or ended, since the tie was planned.
void requireStillHeld(Session& session, const ReviewRow& payment) {
    ChangesUnderWay underWay(session.workspace());
    underWay.takeTurn();
    underWay.requireNoRefundOf({payment.reference});
    if (!std::ranges::all_of(storedCharges(session, payment), &Charge::holdsMoney)) {
        refuse(fill("%1 has just been refunded.", subjectOf(payment)));
    }
}

/// Has the next scan judge both ends of a tie again.
void queueForAlerts(Session& session, const ReviewRow& payment, const OrderId& order) {
    session.charges().revise(pluck(storedCharges(session, payment), &Charge::id));
    if (session.mirror().isBuilt()) {
        RecheckQueue(session.mirror()).add({.orders = {order}});
    }
}

} // namespace

void explainRow(Session& session, const ReviewRow& row, const QString& reason) {
    requireReason(reason);
    if (row.group == Group::Matched) {
        refuse(fill("%1 is matched, so there is nothing to explain.", subjectOfKey(row.key)));
    }
    record(session,
           {"explain", subjectOfKey(row.key), reason.trimmed(), fill("%1: %2", labelOf(row.group), row.note)},
           "Explained", [&](const Remark& remark) { storeExplanation(session.workspace(), row, remark); });
}

QString previewTie(Session& session, const ReviewRow& payment, const OrderId& order) {
    return planTie(session, payment, order).preview;
}

void tieByHand(Session& session, const ReviewRow& payment, const OrderId& order, const QString& reason) {
    requireReason(reason);
    const TiePlan plan = planTie(session, payment, order);
    record(session, {"tie", subjectOf(payment), reason.trimmed(), "Tied to no order"},
           fill("Tied to order %1", order), [&](const Remark& /*remark*/) {
               requireStillHeld(session, payment);
               if (!HandTieStore(session.workspace()).add(plan.tie)) {
                   refuse("This payment has a tie by hand already. Undo that first.");
               }
               queueForAlerts(session, payment, order);
           });
}

OrderId tiedOrderOf(Session& session, const ReviewRow& payment) {
    return findTie(session, payment).order;
}

void undoTie(Session& session, const ReviewRow& payment, const QString& reason) {
    requireReason(reason);
    const HandTie tie = findTie(session, payment);
    const Case loaded =
        loadCase(session, OrdersFrom::Shop, {.subjects = {.orders = {tie.order}}}, Reach::Tied);
    const auto order = std::ranges::find(loaded.evidence.orders, tie.order, &Order::id);
    if (order != loaded.evidence.orders.end() && !tie.reference.isEmpty() &&
        order->storedPayment == tie.reference) {
        refuse(fill(
            "Order %1 was fulfilled with this payment, and its payment_data ties the two as well. Clear that "
            "in the shop first.",
            tie.order));
    }
    // Another of the order's charges may be going back because this one pays for it.
    const auto charges = pluck(loaded.evidence.charges, &Charge::reference);
    record(session, {"untie", subjectOf(payment), reason.trimmed(), fill("Tied to order %1", tie.order)},
           "The tie by hand is undone", [&](const Remark& /*remark*/) {
               ChangesUnderWay(session.workspace()).takeTurn();
               ChangesUnderWay(session.workspace()).requireNoRefundOf(charges);
               if (!HandTieStore(session.workspace()).remove(tie)) {
                   refuse("Someone has undone this tie in the meantime.");
               }
               queueForAlerts(session, payment, tie.order);
           });
}

QString signOffObstacle(const Reconciliation& review) {
    if (!review.notChecked.isEmpty()) {
        return "A period that was not fully checked cannot be signed off. Not checked: " +
               review.notChecked.join(' ');
    }
    if (review.period.to > review.madeAt) {
        return "The period is not over, so it cannot be signed off yet.";
    }
    return review.signOff && review.signOff->changeCount == 0
               ? "This period is signed off, and nothing has changed since."
               : QString();
}

Reconciliation signOff(Session& session, const Reconciliation& seen, const QString& reason,
                       const Progress& progress) {
    requireReason(reason);
    ReconcileRequest request = seen.request;
    request.offline = false;
    Reconciliation review = reconcile(session, request, progress);
    if (review.paystackFailure) {
        throw Failure(*review.paystackFailure);
    }
    if (const QString obstacle = signOffObstacle(review); !obstacle.isEmpty()) {
        refuse(obstacle);
    }
    if (digestOf(review) != digestOf(seen)) {
        refuse("The period has changed since this review was made. Run it again, look at it, and then sign "
               "off.");
    }
    const QString days =
        fill("%1 to %2", request.firstDay.toString(Qt::ISODate), request.lastDay.toString(Qt::ISODate));
    const QString gross = toTexts(pluck(review.totals, &CurrencyTotals::gross)).join(" and ");
    record(session, {"sign_off", days, reason.trimmed(), review.verdict()},
           gross.isEmpty() ? "Signed off" : fill("Signed off at %1 gross", gross), [&](const Remark& remark) {
               review.signOff = SignOff{request.firstDay, request.lastDay, remark, review.totals};
               storeSignOff(session.workspace(), review);
           });
    return review;
}

std::vector<SignOff> listSignOffs(Session& session) {
    return storedSignOffs(session.workspace());
}

} // namespace chargeonce
