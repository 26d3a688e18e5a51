#include "models/webhooks/known_returns.h"

#include <map>
#include <set>

namespace chargeonce {
namespace {

using StageCounts = std::map<QString, std::int64_t>;

void addRefunds(Charge& charge, std::int64_t amountMinor, StageCounts stages) {
    const auto listed = [&](bool hasFailed) {
        return std::ranges::count_if(charge.refunds, [&](const Refund& refund) {
            return refund.amountMinor == amountMinor && refund.hasFailed() == hasFailed;
        });
    };
    // Each refund is announced once at each stage, so the busiest stage counts them.
    const std::int64_t begun = std::ranges::max_element(stages, {}, &StageCounts::value_type::second)->second;
    const std::int64_t failed = std::max<std::int64_t>(stages["failed"], listed(true));
    const std::int64_t standing = std::max(begun - failed, stages["processed"]);
    for (auto count = listed(false); count < standing; ++count) {
        charge.refunds.push_back({.transaction = charge.id, .amountMinor = amountMinor, .status = "pending"});
    }
}

void addDispute(Charge& charge, const ReturnNotice& notice) {
    const Dispute told{.id = *notice.dispute,
                       .transaction = charge.id,
                       .amountMinor = notice.amountMinor,
                       .status = notice.status,
                       .resolution = notice.resolution};
    const auto known = std::ranges::find(charge.disputes, told.id, &Dispute::id);
    if (known == charge.disputes.end()) {
        charge.disputes.push_back(told);
    } else if (told.isLost() || (known->isOpen() && !told.isOpen())) {
        *known = told;
    }
}

} // namespace

void addNoticedReturns(Charge& charge, const std::vector<ReturnNotice>& notices) {
    std::map<std::int64_t, StageCounts> refunds;
    // One stage of a refund can be announced in bodies that differ, and then only its id shows that.
    std::set<std::pair<RefundId, QString>> counted;
    for (const ReturnNotice& notice : notices) {
        if (notice.dispute) {
            addDispute(charge, notice);
        } else if (!notice.refund || counted.emplace(*notice.refund, notice.status).second) {
            ++refunds[notice.amountMinor.value_or(charge.amount.minor)][notice.status];
        }
    }
    for (const auto& [amountMinor, stages] : refunds) {
        addRefunds(charge, amountMinor, stages);
    }
}

} // namespace chargeonce
