#include "models/core/collections.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

constexpr Duration repeatedRefundWindow = 1min;

/// The refunds that follow an equal one within a minute.
std::vector<Refund> repeatedRefunds(const Charge& charge) {
    // One that only a webhook has told of has neither an id nor a time.
    auto refunds = filtered(charge.refunds, [](const Refund& refund) {
        return !refund.hasFailed() && !refund.dispute && refund.id != RefundId();
    });
    std::ranges::sort(refunds, {},
                      [](const Refund& each) { return std::pair(each.amountMinor, each.createdAt); });
    std::vector<Refund> repeats;
    for (std::size_t index = 1; index < refunds.size(); ++index) {
        const Refund& earlier = refunds[index - 1];
        if (refunds[index].amountMinor == earlier.amountMinor &&
            refunds[index].createdAt - earlier.createdAt <= repeatedRefundWindow) {
            repeats.push_back(refunds[index]);
        }
    }
    return repeats;
}

} // namespace

void judgeRefunds(const Judging& judging) {
    for (const Charge& charge : judging.evidence.charges) {
        const auto repeats = charge.refunds.size() < 2 ? std::vector<Refund>() : repeatedRefunds(charge);
        if (repeats.empty() || judging.context.shop.matcher.belongsToAnotherShop(charge.reference)) {
            continue;
        }
        Money extra{0, charge.amount.currency};
        for (const Refund& refund : repeats) {
            extra = extra + Money{refund.amountMinor, extra.currency};
        }
        const Sale* sale = judging.ties.saleOf(charge.reference);
        Finding& finding =
            judging.report(FindingKind::DuplicateRefund, Severity::High, extra,
                           sale != nullptr ? sale->orders : std::vector<const Order*>(), {&charge});
        finding.anchor = toText(charge.id);
        finding.advice = {
            fill("Refunded %1 within a minute. %2 too much may have gone back.",
                 timesText(repeats.size() + 1), extra),
            "Equal refunds of one charge were asked for together: a double click or an automatic retry. "
            "Paystack carries out each one.",
            "Check whether each refund was meant. If not, ask Paystack's support to stop one, or ask the "
            "customer to pay it back.",
            NextAction::Verify, charge.reference};
    }
}

} // namespace chargeonce
