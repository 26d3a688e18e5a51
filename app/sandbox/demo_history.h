#pragma once

#include "app/sandbox/customers.h"

namespace chargeonce {

/// How long the demo shop has had the key guard in front of it.
constexpr Duration guardedHistory = 25h;

/// Plays the thirty days of sales before `now`, in order.
void playPastSales(Customers& customers, Moment now);
/// Plays the guarded history's requests that lead to no sale.
void playPastBrowsing(Storefront& storefront, Moment now);

} // namespace chargeonce
