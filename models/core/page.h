#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace chargeonce {

/// A row's place in a list. Every list pages by it, never by offset.
struct PageCursor {
    std::int64_t sortKey = 0;
    std::int64_t tieBreak = 0;

    friend auto operator<=>(const PageCursor&, const PageCursor&) = default;
};

enum class SortBy { Usual, Amount };

struct Sorting {
    SortBy by = SortBy::Usual;
    bool isAscending = false;

    friend bool operator==(const Sorting&, const Sorting&) = default;
};

struct PageRequest {
    std::optional<PageCursor> after;
    int limit = 200;
    Sorting sorting; ///< Honoured by the lists whose columns offer it.
};

template <class Record>
struct Page {
    std::vector<Record> rows;
    std::optional<PageCursor> next; ///< Empty on the last page.
};

} // namespace chargeonce
