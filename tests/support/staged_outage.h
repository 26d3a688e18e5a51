#pragma once

#include "tests/support/default_shop.h"

#include <atomic>

namespace chargeonce::test {

/// Paid orders whose webhooks Paystack could not deliver, and a handler that is back up. Like many, it
/// records the event and then fulfills whichever order it names, cancelled or not. A trigger counts every
/// write.
class StagedOutage {
public:
    /// Order n has the reference "ref<n>". Of every 20, the 7th is cancelled, the 13th is refunded and still
    /// open, and Paystack has no event for the 17th.
    StagedOutage(DefaultShop& shop, int orders);

    static bool isEligible(int order) { return order % 20 != 7 && order % 20 != 13; }
    static Reference referenceOf(int order) { return Reference(fill("ref%1", order)); }
    Period period() const { return m_period; }
    QUrl endpoint() const { return m_server.url("/hook"); }
    std::int64_t eligibleCount() const;
    std::int64_t fulfilledCount() const;
    /// Empty if every eligible order was written once, and no other at all.
    QString faults() const;

    std::atomic_int received = 0;
    std::atomic_int status = 200; ///< With any other, it does nothing.

private:
    ServerResponse handle(const ServerRequest& request);

    DefaultShop& m_shop;
    int m_orders;
    Period m_period;
    std::unique_ptr<Connection> m_connection;
    HttpServer m_server;
};

} // namespace chargeonce::test
