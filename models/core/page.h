#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace chargeonce {

/// A row's place in a list. Every list runs from the largest cursor down, and pages by it, never by offset.
struct PageCursor {
    std::int64_t sortKey = 0;
    std::int64_t tieBreak = 0;

    friend auto operator<=>(const PageCursor&, const PageCursor&) = default;
};

struct PageRequest {
    std::optional<PageCursor> after;
    int limit = 200;
};

template <class Record>
struct Page {
    std::vector<Record> rows;
    std::optional<PageCursor> next; ///< Empty on the last page.
};

} // namespace chargeonce
