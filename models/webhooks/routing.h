#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Marks a forwarded event, so that one that finds its way back is recognised.
constexpr auto forwardedHeader = "ChargeOnce-Forwarded";

bool gatewayFulfills(const Profile& profile);

/// True if the URL is plainly this gateway's own address.
bool leadsToGateway(const QUrl& url, const Profile& profile);
/// Empty if there is nowhere to forward to but the gateway itself.
QUrl forwardTarget(const Profile& profile);

} // namespace chargeonce
