#pragma once

#include "models/workspace/workspace.h"

#include <set>

namespace chargeonce {

QString encodePeriods(const std::vector<Period>& periods);
std::vector<Period> decodePeriods(const QString& text);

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

    /// The span in which an earlier release copied charges without all that is now kept of them.
    std::optional<Period> outdated();
    void setOutdated(std::optional<Period> span);

    /// The period whose refunds and disputes are all copied.
    std::optional<Period> returnsCoverage();
    void setReturnsCoverage(Period period);

    /// Those of the references that verify has shown to have taken no money.
    std::set<Reference> verifiedUnpaid(const std::vector<Reference>& references);
    void markVerifiedUnpaid(const Reference& reference, Moment at);

private:
    Workspace m_workspace;
};

} // namespace chargeonce
