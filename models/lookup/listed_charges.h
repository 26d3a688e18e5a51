#pragma once

#include "models/domain/order.h"
#include "models/paystack/paystack_client.h"

namespace chargeonce {

class Session;

/// Stores the wanted charges of one of Paystack's lists. False if it is too long to read while someone waits.
bool copyMatching(Session& session, PaystackClient& client, const ChargeQuery& query,
                  const std::function<bool(const Charge&)>& isWanted);

/// False if Paystack does not list the address's charges, or they are too many.
bool copyAddressHistory(Session& session, const Email& address);

/// Stores the charges that name an order which is older than the synced period: one that is paid within the
/// period may have been paid before it too.
void copyEarlierAttempts(Session& session, PaystackClient& client, const Order& order);

} // namespace chargeonce
