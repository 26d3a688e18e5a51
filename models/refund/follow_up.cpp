#include "models/refund/follow_up.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/findings/operational_alerts.h"
#include "models/session/session.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr Duration longestUnfinished = std::chrono::days(10);
constexpr auto needsAttention = "needs-attention";
constexpr auto retriable = "retriable";

bool isStalled(const Refund& refund, Moment now) {
    return refund.isUnfinished() && (refund.needsMerchant() || refund.createdAt < now - longestUnfinished);
}

/// The charges with a stalled refund or an open dispute. One that is not stored has only its id and those.
std::vector<Charge> troubledCharges(Session& session, Moment now) {
    const Workspace workspace = session.workspace();
    const auto ids = workspace.connection().rows(
        workspace.sql("SELECT charge_id FROM @refunds WHERE is_final = 0 AND (status IN ? OR created_at < ?) "
                      "UNION SELECT charge_id FROM @disputes WHERE is_final = 0"),
        {QStringList{needsAttention, retriable}, now - longestUnfinished},
        [](const Row& row) { return TransactionId{static_cast<std::uint64_t>(row.integer(0))}; });
    auto charges = session.charges().byId(ids);
    auto missing = pluck(filtered(ids, [&](TransactionId id) { return !contains(charges, id, &Charge::id); }),
                         [](TransactionId id) { return Charge{.id = id}; });
    session.charges().attachReturns(missing);
    append(charges, std::move(missing));
    return charges;
}

Finding findingAbout(const Charge& charge, const Ties& ties, FindingKind kind, std::uint64_t id,
                     std::optional<std::int64_t> amountMinor, Moment since) {
    Finding finding{.kind = kind, .anchor = toText(id), .severity = Severity::High, .span = {since, since}};
    if (!charge.reference.isEmpty()) {
        const Sale* sale = ties.saleOf(charge.reference);
        finding.amount = {amountMinor.value_or(charge.amount.minor), charge.amount.currency};
        finding.orderIds = sale != nullptr ? pluck(sale->orders, &Order::id) : std::vector<OrderId>();
        finding.references = {charge.reference};
        finding.customer = charge.email;
        finding.advice = {.action = NextAction::LookUp, .reference = charge.reference};
    }
    return finding;
}

/// "₦5,000.00 on order_12".
QString subjectOf(const Finding& finding, const Charge& charge) {
    return charge.reference.isEmpty() ? fill("transaction %1", charge.id)
                                      : fill("%1 on %2", finding.amount, charge.reference);
}

Finding stalledFinding(const Charge& charge, const Refund& refund, const Ties& ties, const QTimeZone& zone) {
    Finding finding =
        findingAbout(charge, ties, FindingKind::RefundStalled, static_cast<std::uint64_t>(refund.id),
                     refund.amountMinor, refund.createdAt);
    const bool needsDetails = refund.status == needsAttention;
    finding.advice.verdict =
        fill("The refund of %1 has not reached the customer.", subjectOf(finding, charge));
    finding.advice.cause = needsDetails ? "Paystack needs the customer's bank details to finish it."
                                        : fill("It was started on %1, and Paystack still has it as \"%2\".",
                                               dayText(refund.createdAt, zone), refund.status);
    finding.advice.nextStep =
        needsDetails
            ? "Ask for their bank and account number, and give them to Paystack. Do not start another refund."
            : fill("Ask Paystack's support about refund %1. Do not start another.", finding.anchor);
    if (refund.status == retriable) {
        finding.advice.cause = "It did not go through, and Paystack waits for someone to retry it.";
        finding.advice.nextStep = fill("Retry refund %1 at Paystack. Do not start another.", finding.anchor);
    }
    return finding;
}

Finding disputeFinding(const Charge& charge, const Dispute& dispute, const Ties& ties, const QTimeZone& zone,
                       Moment now) {
    Finding finding =
        findingAbout(charge, ties, FindingKind::DisputeOpen, static_cast<std::uint64_t>(dispute.id),
                     dispute.amountMinor, dispute.createdAt);
    const bool isOurTurn = dispute.status == u"awaiting-merchant-feedback";
    QString deadline = "Paystack gives no deadline.";
    if (dispute.dueAt) {
        deadline = fill(*dispute.dueAt < now ? "The deadline was %1." : "The deadline is %1.",
                        localText(*dispute.dueAt, zone));
    }
    finding.advice.verdict = fill("The customer disputes %1. %2", subjectOf(finding, charge), deadline);
    finding.advice.cause = fill("The customer's bank opened it on %1. Paystack has it as \"%2\".",
                                dayText(dispute.createdAt, zone), dispute.status);
    finding.advice.nextStep =
        isOurTurn
            ? "Accept or decline it under Disputes in Paystack's dashboard: one that is left unanswered is "
              "lost. No refund can be made meanwhile."
            : "Follow it under Disputes in Paystack's dashboard. No refund can be made meanwhile.";
    return finding;
}

} // namespace

void checkReturns(Session& session, Moment now) {
    const AlertsByAnchor storedRefunds = unclosedAlerts(session, FindingKind::RefundStalled);
    const AlertsByAnchor storedDisputes = unclosedAlerts(session, FindingKind::DisputeOpen);
    const auto charges = troubledCharges(session, now);
    const Case loaded = loadCase(
        session, OrdersFrom::Mirror,
        {.charges = filtered(charges, [](const Charge& charge) { return !charge.reference.isEmpty(); })},
        Reach::Tied);
    const Ties& ties = loaded.ties;
    const QTimeZone& zone = session.profile().timezone;
    std::vector<Finding> refunds;
    std::vector<Finding> disputes;
    for (const Charge& charge : charges) {
        if (session.matcher().belongsToAnotherShop(charge.reference)) {
            continue;
        }
        for (const Refund& refund : charge.refunds) {
            if (isStalled(refund, now)) {
                refunds.push_back(stalledFinding(charge, refund, ties, zone));
            }
        }
        for (const Dispute& dispute : filtered(charge.disputes, std::mem_fn(&Dispute::isOpen))) {
            disputes.push_back(disputeFinding(charge, dispute, ties, zone, now));
        }
    }
    settleAlerts(session, storedRefunds, refunds);
    settleAlerts(session, storedDisputes, disputes);
}

void fetchChargesUnderAlert(Session& session, int limit) {
    const Moment askedAt = currentTime();
    const auto missing = filtered(troubledCharges(session, askedAt),
                                  [](const Charge& charge) { return charge.reference.isEmpty(); });
    for (const Charge& charge : missing | std::views::take(limit)) {
        if (auto found = session.paystack().fetch(charge.id)) {
            session.paystack().addReturns(found->charge);
            session.charges().save({found->charge}, askedAt);
        }
    }
}

} // namespace chargeonce
