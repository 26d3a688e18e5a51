#pragma once

#include "tests/support/default_shop.h"

namespace chargeonce::test {

/// A PostgreSQL shop whose newest `recent` orders fall in the last 30 days, and have charges at the simulated
/// Paystack; older ones go back from there. Customers return about three times, in no order, one checkout
/// in seven is abandoned, and one in 5,003 is charged twice. Only the id and the reference are indexed.
class LargeShop : public DefaultShop {
public:
    LargeShop(std::int64_t orders, std::int64_t recent);

    /// What a customer might read out about one of the recent orders; `draw` picks the order and the kind.
    QString searchText(std::uint64_t draw) const;
    /// Writes the charges as the dashboard would, less the second ones, and gives the file's path.
    QString exported() const;

private:
    Charge chargeFor(std::int64_t id) const;

    std::int64_t m_orders;
    std::int64_t m_recent;
    Duration m_spacing;
};

} // namespace chargeonce::test
