#pragma once

#include "models/findings/alert_store.h"

#include <set>

namespace chargeonce {

class Session;

/// One raising of an alert. New evidence, or its coming back after it closed, is another.
using Raising = std::pair<AlertId, Moment>;

/// High and critical alerts that were raised since the last look.
struct AlertNews {
    std::map<FindingKind, std::int64_t> counts;
    std::optional<Finding> worst;

    std::int64_t total() const;
    void add(const AlertNews& more);
};

struct NewsRead {
    AlertNews news;
    std::set<Raising> known; ///< For the next look.
};

NewsRead readAlertNews(Session& session, const std::set<Raising>& known);

} // namespace chargeonce
