#pragma once

#include "app/sandbox/simulated_paystack.h"
#include "models/session/session.h"
#include "tests/support/records.h"
#include "tests/support/test_database.h"

namespace chargeonce::test {

/// A writable shop with the default schema, its simulated Paystack and a setup for both.
class DefaultShop {
public:
    explicit DefaultShop(Dialect dialect = Dialect::Sqlite);

    TestDatabase database;
    SimulatedPaystack paystack;
    Setup setup;

    /// Each replaces a record with the same id or reference.
    void put(const Order& order) const;
    void put(const Evidence& records);
    void addMarker(const Charge& charge) const;
    void execute(const QString& sql) const { database.connection().execute(sql); }
    QString cell(const QString& sql) const { return database.connection().text(sql).value_or("NULL"); }

    /// The open findings after a scan in a new session, as `summary` words them.
    QString scanned(bool offline = false) const;

private:
    QTemporaryDir m_folder;
};

} // namespace chargeonce::test
