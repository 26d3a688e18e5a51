#pragma once

#include "models/replay/run.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// A process that has given no sign of life for this long has lost its run.
constexpr Duration runLeaseLength = 6s;

class RunStore {
public:
    explicit RunStore(Workspace workspace) : m_workspace(workspace) {}

    /// Stores it as paused.
    RunId add(const Run& run, const std::vector<RunItem>& items);
    /// Throws an `Invalid` failure if there is none.
    Run get(RunId id);
    /// Newest first.
    Page<Run> list(const PageRequest& request);
    /// In the order of their numbers.
    Page<RunItem> items(RunId id, std::optional<ItemState> state, const PageRequest& request);
    std::vector<RunItem> allItems(RunId id, std::optional<ItemState> state = std::nullopt);

    void update(RunId id, const RunItem& item);
    /// False if the run is already over.
    bool setState(RunId id, RunState state);

private:
    void addCounts(std::vector<Run>& runs);

    Workspace m_workspace;
};

} // namespace chargeonce
