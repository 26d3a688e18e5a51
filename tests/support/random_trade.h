#pragma once

#include "tests/support/records.h"

#include <random>

namespace chargeonce::test {

/// Draws from a few customers, prices and references, so that records collide in every way.
class RandomTrade {
public:
    RandomTrade(unsigned seed, int orderCount) : m_random(seed), m_orderCount(orderCount) {}

    Evidence all();
    Order order(int id);
    Charge charge(const QString& reference);
    int orderId() { return 1 + below(m_orderCount); }
    int below(int bound) { return static_cast<int>(m_random() % static_cast<unsigned>(bound)); }

private:
    QString reference(int id);
    QString email() { return fill("buyer%1@example.com", below(3)); }
    std::int64_t amount() { return below(4) == 0 ? price / 2 : price; }
    Duration age() { return day + below(m_orderCount * 8) * 1min; }

    std::mt19937 m_random;
    int m_orderCount;
};

} // namespace chargeonce::test
