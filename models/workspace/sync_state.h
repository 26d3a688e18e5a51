#pragma once

#include "models/workspace/workspace.h"

namespace chargeonce {

/// How much of Paystack the workspace has copied.
class SyncState {
public:
    explicit SyncState(Workspace workspace) : m_workspace(workspace) {}

    /// Periods whose charges are all copied: oldest first, and apart from each other.
    std::vector<Period> coverage();
    void addCoverage(Period period);

    /// A list that was being copied, and where it had got to.
    struct Bookmark {
        Period period;
        QString cursor;
    };
    std::optional<Bookmark> bookmark();
    void setBookmark(const std::optional<Bookmark>& bookmark);

    /// The period whose refunds and disputes are all copied.
    std::optional<Period> returnsCoverage();
    void setReturnsCoverage(Period period);

    /// When verify last showed each of these references to have taken no money.
    std::map<Reference, Moment> verifiedUnpaid(const std::vector<Reference>& references);
    void markVerifiedUnpaid(const Reference& reference, Moment at);

private:
    Workspace m_workspace;
};

} // namespace chargeonce
