#pragma once

#include <QLatin1String>

/// How an attempt at a payment that is tied to no order can end.
namespace chargeonce::event_outcome {

constexpr QLatin1String noOrder("no order");            ///< It is to be forwarded next.
constexpr QLatin1String forwarded("forwarded");         ///< The shop has taken it.
constexpr QLatin1String stillNoOrder("still no order"); ///< A later look for its order.
constexpr QLatin1String nowhereToForward("nowhere to forward");

} // namespace chargeonce::event_outcome
