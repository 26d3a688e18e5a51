#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace chargeonce {

/// One value from each element, such as `pluck(orders, &Order::id)`.
template <class Range, class Project>
auto pluck(const Range& range, Project project) {
    std::vector<std::remove_cvref_t<decltype(std::invoke(project, *range.begin()))>> values;
    values.reserve(range.size());
    for (const auto& element : range) {
        values.push_back(std::invoke(project, element));
    }
    return values;
}

template <class T>
std::vector<const T*> pointersTo(const std::vector<T>& values) {
    return pluck(values, [](const T& value) { return &value; });
}

template <class T>
std::vector<T> copiesOf(const std::vector<const T*>& pointers) {
    return pluck(pointers, [](const T* value) { return *value; });
}

template <class T, class Keep>
std::vector<T> filtered(std::vector<T> values, Keep keep) {
    std::erase_if(values, std::not_fn(keep));
    return values;
}

/// Sorted by `key`, with one element for each.
template <class T, class Key = std::identity>
std::vector<T> distinct(std::vector<T> values, Key key = {}) {
    std::ranges::sort(values, {}, key);
    values.erase(std::ranges::unique(values, {}, key).begin(), values.end());
    return values;
}

template <class T>
void append(std::vector<T>& target, std::vector<T> more) {
    target.insert(target.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <class Range, class T, class Project = std::identity>
bool contains(const Range& range, const T& value, Project project = {}) {
    return std::ranges::find(range, value, project) != range.end();
}

} // namespace chargeonce
