#pragma once

#include "models/domain/payer.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// Finds the stored charges that could bear on others without sharing an order with them.
class RelatedCharges {
public:
    explicit RelatedCharges(Workspace workspace) : m_workspace(workspace) {}

    /// The payers' payments of these amounts that were initialised in the period.
    std::vector<TransactionId> alike(const Payer& payers, const Value::Integers& amounts, Period period);
    /// The payers' payments that name one of the orders.
    std::vector<TransactionId> naming(const Payer& payers, const std::vector<OrderId>& orders);
    /// The earliest payment of each address.
    std::vector<TransactionId> firstPaymentsOf(const std::vector<Email>& addresses);
    /// The addresses' charges on a plan that are renewals only if an earlier payment shows it.
    std::vector<TransactionId> planChargesOf(const std::vector<Email>& addresses);
    /// Every charge with this address or card signature.
    std::vector<TransactionId> allOf(const QString& identifier);

    /// How many charges each address or card has, for those with more than `floor`.
    std::map<QString, std::int64_t> countsAbove(std::int64_t floor, const Payer& payers);
    std::vector<Email> withMoreCardsThan(std::int64_t count, const std::vector<Email>& addresses);

private:
    std::vector<TransactionId> select(const QString& statement, const Values& values);

    Workspace m_workspace;
};

} // namespace chargeonce
