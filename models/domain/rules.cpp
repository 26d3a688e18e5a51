#include "models/domain/rules.h"

#include "models/core/collections.h"
#include "models/domain/rule_parts.h"

#include <array>

namespace chargeonce {
namespace {

void judgeEachSale(const Judging& judging) {
    for (const Sale& sale : judging.ties.sales) {
        judgeSale(sale, judging);
    }
}

/// Every rule. Alerts, lookup and reconciliation all run these.
constexpr std::array rules{
    judgeEachSale,
    judgeStrayCharges,
    judgeRefunds,
};

} // namespace

Finding& Judging::report(FindingKind kind, Severity severity, Money amount,
                         const std::vector<const Order*>& orders,
                         const std::vector<const Charge*>& charges) const {
    Finding finding{.kind = kind,
                    .anchor = orders.empty() ? toText(charges.front()->id) : orders.front()->id.text(),
                    .severity = severity,
                    .amount = amount,
                    .orderIds = pluck(orders, &Order::id),
                    .references = pluck(charges, &Charge::reference),
                    .customer = charges.empty() ? orders.front()->email : charges.front()->email};
    std::vector<Moment> times = pluck(charges, &Charge::happenedAt);
    append(times, pluck(charges, &Charge::createdAt));
    for (const Charge* charge : charges) {
        append(times, pluck(filtered(charge->refunds, std::mem_fn(&Refund::hasFailed)), &Refund::createdAt));
    }
    for (const Order* order : orders) {
        if (const auto time = order->createdAt ? order->createdAt : order->paidAt; time && charges.empty()) {
            times.push_back(*time);
        }
    }
    if (!times.empty()) {
        finding.span = {std::ranges::min(times), std::ranges::max(times)};
    }
    return assessment.findings.emplace_back(std::move(finding));
}

bool Judging::hasWaitedFor(const Charge& charge) const {
    const Moment dueAt = charge.happenedAt() + gracePeriod;
    if (context.now <= dueAt) {
        assessment.waiting.emplace_back(charge.reference, dueAt + 1us);
    }
    return context.now > dueAt;
}

QString timesText(std::size_t count) {
    return count == 2 ? "twice" : fill("%1 times", count);
}

Evidence asFirstPaid(Evidence evidence) {
    for (Charge& charge : evidence.charges) {
        charge.status = charge.tookMoney() ? "success" : charge.status;
        charge.refunds.clear();
        charge.disputes.clear();
    }
    return evidence;
}

Assessment assess(const Evidence& evidence, const RuleContext& context) {
    return assess(evidence, Ties(evidence, context.shop), context);
}

Assessment assess(const Evidence& evidence, const Ties& ties, const RuleContext& context) {
    Assessment assessment;
    const Judging judging{evidence, context, ties, assessment};
    for (const auto rule : rules) {
        rule(judging);
    }
    for (Finding& finding : assessment.findings) {
        using enum NextAction;
        if (context.shop.mayHideOrders &&
            contains(std::array{Refund, Replay, Fulfill}, finding.advice.action)) {
            finding.advice.nextStep =
                "Nothing can be changed while part of the shop may be out of sight. Fix that first.";
            finding.advice.action = Verify;
        }
    }
    std::ranges::sort(assessment.findings, [](const Finding& left, const Finding& right) {
        return std::tie(right.severity, right.amount.minor, left.kind, left.anchor) <
               std::tie(left.severity, left.amount.minor, right.kind, right.anchor);
    });
    return assessment;
}

} // namespace chargeonce
