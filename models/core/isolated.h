#pragma once

#include "models/core/collections.h"
#include "models/core/failure.h"

#include <span>

namespace chargeonce {

/// Whether one item of a batch could have caused it. A database that is down would fail each alike.
inline bool couldBeOneItem(const Failure& failure) {
    return failure.kind() == FailureKind::Invalid || failure.kind() == FailureKind::Refused;
}

/// Gives each item's result. `work` does a batch whole or not at all, and gives a value for each item. A
/// batch that fails is halved until the items at fault stand alone, so that they fail no others.
template <class Item, class Work,
          class Value = typename std::invoke_result_t<Work, std::span<const Item>>::value_type>
std::vector<Result<Value>>
isolatingFailures(std::span<const Item> items, const Work& work,
                  const std::function<bool(const Failure&)>& isWorthHalving = couldBeOneItem) {
    if (items.empty()) {
        return {};
    }
    auto whole = attempt([&] { return work(items); });
    if (whole) {
        return {std::make_move_iterator(whole->begin()), std::make_move_iterator(whole->end())};
    }
    if (items.size() == 1 || !isWorthHalving(whole.error())) {
        return std::vector<Result<Value>>(items.size(), tl::unexpected(whole.error()));
    }
    auto results = isolatingFailures(items.first(items.size() / 2), work, isWorthHalving);
    append(results, isolatingFailures(items.subspan(items.size() / 2), work, isWorthHalving));
    return results;
}

} // namespace chargeonce
