#pragma once

#include "models/domain/ties.h"
#include "models/lookup/freshness.h"
#include "models/shop/recheck_queue.h"

namespace chargeonce {

class Session;

/// One reference, with everything that bears on it, as Paystack and the shop have it now.
struct FreshCase {
    Reference reference;
    Evidence evidence;
    std::optional<Charge> charge; ///< Empty if Paystack does not know the reference.
    QByteArray json;              ///< Paystack's record as it came.
    std::vector<Order> orders;    ///< Those that the charge is tied to, or that name the reference.
    Freshness freshness;
};

/// Where a charge's refunds and disputes come from.
enum class ReturnsSource {
    Paystack,
    Copy, ///< Unless its status shows that money went back. The caller has just copied the account's lists.
};

/// `beside` are further records to load with it, as our copy has them.
FreshCase readFreshCase(Session& session, const Reference& reference,
                        ReturnsSource returns = ReturnsSource::Paystack, Subjects beside = {});

/// Every reference that may have paid for the orders: their own, their stored payments and their checkout
/// links.
std::vector<Reference> referencesOf(Session& session, const std::vector<const Order*>& orders);

} // namespace chargeonce
