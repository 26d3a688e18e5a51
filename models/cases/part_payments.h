#pragma once

#include "models/core/ids.h"

#include <optional>
#include <vector>

namespace chargeonce {

class Session;

/// Takes over, as ties by hand, the part payments that a colleague's fulfillment listed in the `payment_data`
/// of these orders, or else of any. True if one was new.
bool adoptPartPayments(Session& session, const std::optional<std::vector<OrderId>>& orders);

} // namespace chargeonce
