#pragma once

#include "models/domain/matcher.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// Our copy of Paystack's charges, each read with its refunds and disputes.
class ChargeStore {
public:
    ChargeStore(Workspace workspace, const Matcher& matcher) : m_workspace(workspace), m_matcher(matcher) {}

    /// Stores what changed, with any refunds and disputes that the charges carry. `askedAt` is when the
    /// request for them left, so that a slow, stale answer cannot undo a payment.
    void save(const std::vector<Charge>& charges, Moment askedAt);
    void saveReturns(const std::vector<Refund>& refunds, const std::vector<Dispute>& disputes);

    std::vector<Charge> byId(const std::vector<TransactionId>& ids);
    std::vector<Charge> byReference(const std::vector<Reference>& references);
    std::vector<Charge> byEmail(const Email& email);
    std::vector<Charge> byCard(const QString& last4, std::int64_t amountMinor);
    /// Charges whose metadata or reference names one of the orders.
    std::vector<TransactionId> naming(const std::vector<OrderId>& ids);
    /// Adds the stored refunds and disputes, also to charges that are not stored.
    void attachReturns(std::vector<Charge>& charges);
    /// Gives the charges a new revision, so that they are judged again.
    void revise(const std::vector<TransactionId>& ids) { write(byId(ids)); }
    const Workspace& workspace() const { return m_workspace; }

    /// Every change to a charge, its refunds or its disputes gives it the next revision.
    struct Changes {
        std::vector<Charge> charges;
        std::int64_t revision = 0;
    };
    Changes changedSince(std::int64_t revision, int limit);
    std::int64_t latestRevision();

    /// The status of each charge initialised in the period that took no money, and so may yet take some.
    std::map<Reference, QString> unpaidIn(Period period);
    bool hasMoreThan(std::int64_t count, Period period);
    /// When the oldest refund or dispute that can still change was made.
    std::optional<Moment> oldestUnfinishedReturn();

    /// Extends the index behind `naming` to charges that were stored under other reference patterns.
    void followMatcher();

private:
    std::vector<Charge> select(const QString& condition, const Values& values);
    std::vector<TransactionId> selectIds(const QString& statement, const Values& values);
    void write(const std::vector<Charge>& charges);
    void writeHints(const std::vector<Charge>& charges);

    Workspace m_workspace;
    const Matcher& m_matcher;
};

} // namespace chargeonce
