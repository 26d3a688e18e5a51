#pragma once

#include "models/domain/order.h"
#include "models/storage/value.h"

namespace chargeonce {

/// How the mirror lays out its rows. `position` is what lists are sorted by: the row's time, or, for a row
/// with none, a number below `earliestDatedPosition`.
constexpr auto mirrorOrderColumns =
    "id, reference, email, amount, currency, status, state, created_at, paid_at, position, stored_payment";
constexpr auto mirrorMarkerColumns = "id, event_id, event_type, reference, processed_at, position";
constexpr Moment earliestDatedPosition{Duration(100'000'000'000'000)};

Values toMirrorRow(const Order& order);
Values toMirrorRow(const Marker& marker);
Order readMirroredOrder(const Row& row);
Marker readMirroredMarker(const Row& row);

} // namespace chargeonce
