#pragma once

#include "models/core/collections.h"
#include "models/core/page.h"

namespace chargeonce {

/// Reads a paged list to its end. Only for lists that are known to fit in memory.
template <class ReadPage>
auto everyRow(const ReadPage& readPage) {
    PageRequest request{.limit = 5000};
    auto all = readPage(request);
    for (request.after = all.next; request.after;) {
        auto page = readPage(request);
        append(all.rows, std::move(page.rows));
        request.after = page.next;
    }
    return std::move(all.rows);
}

} // namespace chargeonce
