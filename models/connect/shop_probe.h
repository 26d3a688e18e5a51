#pragma once

#include "models/connect/amount_unit.h"
#include "models/connect/mapping_proposal.h"
#include "models/connect/status_survey.h"
#include "models/session/session.h"

namespace chargeonce {

struct DatabaseReport {
    QString summary;
    QStringList tables;
};

struct OrderSample {
    std::vector<Order> orders;
    QStringList blindSpots;
};

/// Looks at a shop that may have no profile or workspace yet. It only reads, whatever the profile allows.
/// Blocking, for one thread.
class ShopProbe {
public:
    explicit ShopProbe(Setup setup, const Cancellation& cancellation = Cancellation::never());

    /// Each throws a failure that names the cause, and leaves the other source alone.
    DatabaseReport testDatabase();
    void testKey();
    /// Throws if the database or, with `asksPaystack`, Paystack turns the secrets down. A source that cannot
    /// be reached is no refusal: the console opens, says so, and keeps trying.
    void requireAcceptedSecrets(bool asksPaystack);

    TableProposal proposeTables(const QStringList& tables);
    /// Throws an `Invalid` failure if there is no such table.
    Table describe(const QString& table);
    std::vector<StatusUse> surveyStatuses();
    UnitFinding findAmountUnit();
    /// Recent orders, as the console will read them.
    OrderSample sample();

private:
    PaystackClient paystack() const;

    Setup m_setup;
    const Cancellation& m_cancellation;
    std::unique_ptr<Connection> m_connection;
};

} // namespace chargeonce
