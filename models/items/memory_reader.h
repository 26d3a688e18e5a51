#pragma once

#include "models/items/paged_table_model.h"

#include <memory>

namespace chargeonce {

/// Pages records that are already in memory, in their order.
template <class Record, class Describe>
PageReader readerOver(std::vector<Record> records, const Describe& describe) {
    return [all = std::make_shared<const std::vector<Record>>(std::move(records)),
            describe](Session& /*session*/, const PageRequest& request) {
        const std::int64_t first = std::min(request.after ? -request.after->sortKey : 0, std::ssize(*all));
        const std::int64_t end = std::min(first + request.limit, std::ssize(*all));
        return toRows(Page<Record>{{all->begin() + first, all->begin() + end},
                                   end < std::ssize(*all) ? std::optional(PageCursor{-end}) : std::nullopt},
                      describe);
    };
}

} // namespace chargeonce
