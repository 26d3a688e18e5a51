#pragma once

#include "app/sandbox/simulated_paystack.h"
#include "models/session/session.h"
#include "tests/support/test_database.h"

namespace chargeonce::test {

/// The tables that a popular stack creates.
struct ShopShape {
    Dialect dialect;
    QStringList schema;
    /// %1 is the order's number, %2 its reference, %3 its e-mail, %4 its amount, %5 its status, %6 its time.
    QString insert;
    QString paid; ///< Both as SQL.
    QString unpaid;
    AmountUnit unit;
    bool isPooled = false;
};

/// By the name of its stack, such as "prisma".
ShopShape shopShape(const QString& stack);

/// A shop of that shape with its Paystack account: six fulfilled orders, an abandoned one, and one, with the
/// reference "stuck", that was paid ₦7,500.50 two hours ago and is still open.
class WildShop {
public:
    explicit WildShop(const QString& stack);

    TestDatabase& database() { return m_database; }
    SimulatedPaystack& paystack() { return m_paystack; }
    /// With a read-only login, and nothing mapped.
    Setup unmapped() const;
    DatabaseUrl ownerUrl() const;
    /// The read-only login's URL as someone would paste it, with its password.
    QString pastedUrl() const;

private:
    void addOrder(int number, const QString& reference, const QString& status, const QString& chargeStatus);

    ShopShape m_shape;
    TestDatabase m_database;
    SimulatedPaystack m_paystack;
};

} // namespace chargeonce::test
