#pragma once

#include "app/sandbox/customers.h"

namespace chargeonce {

/// How long the demo shop has had the key guard in front of it.
constexpr Duration guardedHistory = 25h;

/// Plays the sales from before the start of last month until `now`, in order.
void playPastSales(Customers& customers, Moment now);
/// Pays those sales out, each weekday morning for the days before.
void playPastPayouts(SimulatedPaystack& paystack, Moment now);
/// Plays the guarded history's requests that lead to no sale.
void playPastBrowsing(Storefront& storefront, Moment now);

} // namespace chargeonce
