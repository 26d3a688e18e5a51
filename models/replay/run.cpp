#include "models/replay/run.h"

#include "models/items/table_row.h"

namespace chargeonce {

std::int64_t Run::total() const {
    std::int64_t sum = 0;
    for (const auto& [itemState, number] : counts) {
        sum += number;
    }
    return sum;
}

ItemCounts countsOf(const std::vector<RunItem>& items) {
    ItemCounts counts;
    for (const RunItem& item : items) {
        ++counts[item.state];
    }
    return counts;
}

QString countsText(const ItemCounts& counts) {
    QStringList parts;
    for (const auto& [state, number] : counts) {
        parts.append(fill("%1 %2", groupedText(number), labelOf(state).toLower()));
    }
    return parts.isEmpty() ? "nothing" : parts.join(", ");
}

} // namespace chargeonce
