#include "models/workspace/changes_under_way.h"

namespace chargeonce {

void ChangesUnderWay::takeTurn() {
    m_workspace.nextNumber("changes");
}

std::vector<ChangesUnderWay::BegunRefund> ChangesUnderWay::refundsOf(const std::vector<Reference>& charges) {
    return m_workspace.connection().rows(
        m_workspace.sql("SELECT subject, refund_reference, outcome FROM @audit LEFT JOIN @audit_outcomes ON "
                        "audit_id = id "
                        "WHERE subject IN ? AND refund_reference <> '' AND "
                        "(outcome IS NULL OR (outcome = 'refunded' AND finished_at > ?))"),
        {charges, currentTime() - longestRefund},
        [](const Row& row) { return BegunRefund{Reference(row.text(0)), row.text(1), !row.isNull(2)}; });
}

void ChangesUnderWay::requireNoRefundOf(const std::vector<Reference>& charges) {
    for (const BegunRefund& refund : refundsOf(charges)) {
        if (!refund.isFinished) {
            throw Failure(FailureKind::Busy,
                          fill("Nothing was changed: someone has begun to refund %1. A scan settles a "
                               "refund that was cut off.",
                               refund.charge));
        }
    }
}

void ChangesUnderWay::requireNoRepairOf(const std::vector<Reference>& charges) {
    const auto repaired = m_workspace.connection().text(
        m_workspace.sql(
            "SELECT subject FROM @audit LEFT JOIN @audit_outcomes ON audit_id = id WHERE subject IN ? AND "
            "action IN ('fulfill', 'replay') AND outcome IS NULL AND begun_at > ? LIMIT 1"),
        {charges, currentTime() - longestRepair});
    if (repaired) {
        throw Failure(
            FailureKind::Busy,
            fill("Nothing was sent: someone is fulfilling an order with %1. Try again shortly.", *repaired));
    }
}

} // namespace chargeonce
