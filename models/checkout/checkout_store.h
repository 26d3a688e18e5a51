#pragma once

#include "models/paystack/paystack_client.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// One initialize call for an order.
struct CheckoutAttempt {
    OrderId orderId;
    std::int64_t number = 1;
    Reference reference;
    Money amount;
    Email email;
    Moment startedAt;
    CheckoutLink link;   ///< Empty until Paystack's reply is stored.
    bool isLost = false; ///< It will never have a link.

    bool isOpening() const { return link.url.isEmpty() && !isLost; }
};

/// Each change is one atomic step, and gives false if another request got there first.
class CheckoutStore {
public:
    explicit CheckoutStore(Workspace workspace) : m_workspace(workspace) {}

    /// Oldest first.
    std::vector<CheckoutAttempt> attemptsAt(const OrderId& order);

    bool claim(const CheckoutAttempt& attempt);
    bool complete(const CheckoutAttempt& attempt);
    bool markLost(const CheckoutAttempt& attempt);
    /// Frees the reference of an attempt that Paystack certainly did not take.
    bool withdraw(const CheckoutAttempt& attempt);

private:
    bool changeOpening(const CheckoutAttempt& attempt, const QString& change, Values values = {});

    Workspace m_workspace;
};

} // namespace chargeonce
