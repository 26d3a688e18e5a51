#pragma once

#include "models/domain/charge.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// No refund that is still running is this old.
constexpr Duration longestRefund = 5min;
/// Nor is a re-run or a replay this old.
constexpr Duration longestRepair = 1min;

/// What the audit log's open intents say is happening now. A refund and a change that needs its charge
/// exclude each other: each stores its own intent, and only then looks for the other's.
class ChangesUnderWay {
public:
    explicit ChangesUnderWay(Workspace workspace) : m_workspace(workspace) {}

    /// Makes others who call it wait until the caller's transaction ends. It is for a change that commits
    /// together with its audit row, and for storing a refund's intent.
    void takeTurn();

    struct BegunRefund {
        Reference charge;
        QString reference;
        bool isFinished = false; ///< It was made a moment ago, and our copy may not have it yet.
    };
    std::vector<BegunRefund> refundsOf(const std::vector<Reference>& charges);
    /// Throws a `Busy` failure if one of the charges has a refund whose outcome is not known yet.
    void requireNoRefundOf(const std::vector<Reference>& charges);
    /// Throws a `Busy` failure if a re-run or a replay of one of the charges is running.
    void requireNoRepairOf(const std::vector<Reference>& charges);

private:
    Workspace m_workspace;
};

} // namespace chargeonce
