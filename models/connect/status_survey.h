#pragma once

#include "models/shop/shop_layout.h"

namespace chargeonce {

struct StatusUse {
    QString status;
    std::int64_t orders = 0; ///< Among those sampled.
    OrderState state = OrderState::Unknown;
};

constexpr int statusSampleSize = 20'000;

/// The statuses of a sample of orders, and those that the column's type allows, each with the state that its
/// name suggests. A word that shops use both ways, such as "processing", is left unknown.
/// The status that a repair should write comes first.
std::vector<StatusUse> surveyStatuses(Connection& connection, const Profile& profile);

/// `surveyed`, with the states that `mapping` gives them instead, and every status it lists.
std::vector<StatusUse> statusesAsMapped(const std::vector<StatusUse>& surveyed, const OrdersMapping& mapping);
/// `mapping` with its three lists taken from `statuses`, in their order.
OrdersMapping withStatuses(OrdersMapping mapping, const std::vector<StatusUse>& statuses);

} // namespace chargeonce
