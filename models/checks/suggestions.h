#pragma once

#include "models/checks/check.h"
#include "models/domain/charge.h"
#include "models/domain/order.h"

namespace chargeonce {

struct Profile;

/// Paid charges whose order is open and whose webhook the shop has not recorded, as far as our copy of
/// Paystack's records shows. Oldest first.
std::vector<Charge> suggestWebhookCharges(Session& session);

/// The newest open order that nothing pays for; if there is one, an order that has had no checkout.
std::optional<Order> suggestCheckoutOrder(Session& session);

/// The addresses in the profile that a check of this kind could be aimed at.
QStringList suggestUrls(const Profile& profile, CheckKind kind);

} // namespace chargeonce
