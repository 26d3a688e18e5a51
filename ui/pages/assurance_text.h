#pragma once

#include "models/items/table_row.h"
#include "models/jobs/shop_watch.h"

namespace chargeonce {

/// What to say where there is no open alert. This is the only place that words "all clear".
struct Reassurance {
    Tone tone = Tone::Neutral;
    QString title;
    QString detail;
};

Reassurance reassuranceOf(const ShopWatch& watch);

/// The sources, by the names that people see.
std::vector<std::pair<QString, SourceHealth>> namedSources(const Health& health);

} // namespace chargeonce
