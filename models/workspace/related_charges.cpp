#include "models/workspace/related_charges.h"

#include "models/core/collections.h"

#include <unordered_set>

namespace chargeonce {

std::vector<TransactionId> RelatedCharges::select(const QString& statement, const Values& values) {
    return m_workspace.connection().rows(m_workspace.sql(statement), values, [](const Row& row) {
        return TransactionId{static_cast<std::uint64_t>(row.integer(0))};
    });
}

std::vector<TransactionId> RelatedCharges::alike(const Payer& payers, const Value::Integers& amounts,
                                                 Period period) {
    // Adding 0 keeps the planner off the index on took_money, which would read everyone's charges.
    return select(fill("SELECT id FROM @charges WHERE email IN ? AND %1 UNION ALL "
                       "SELECT id FROM @charges WHERE card_signature IN ? AND card_signature <> '' AND %1",
                       "created_at >= ? AND created_at < ? AND took_money + 0 = 1 AND amount IN ?"),
                  {payers.addresses, period.from, period.to, amounts, toTexts(payers.cards), period.from,
                   period.to, amounts});
}

std::vector<TransactionId> RelatedCharges::naming(const Payer& payers, const std::vector<OrderId>& orders) {
    const std::unordered_set addresses(payers.addresses.begin(), payers.addresses.end());
    const std::unordered_set cards(payers.cards.begin(), payers.cards.end());
    std::vector<TransactionId> ids;
    m_workspace.connection().query(
        m_workspace.sql("SELECT id, email, card_signature, took_money FROM @charges WHERE id IN "
                        "(SELECT charge_id FROM @named_orders WHERE order_id IN ?)"),
        {orders}, [&](const Row& row) {
            if (row.integer(3) != 0 &&
                (addresses.contains(Email(row.text(1))) || cards.contains(row.text(2)))) {
                ids.push_back(TransactionId{static_cast<std::uint64_t>(row.integer(0))});
            }
        });
    return ids;
}

std::vector<TransactionId> RelatedCharges::firstPaymentsOf(const std::vector<Email>& addresses) {
    return select("SELECT (SELECT id FROM @charges WHERE email = payer.email AND took_money + 0 = 1 ORDER BY "
                  "created_at LIMIT 1) FROM (SELECT DISTINCT email FROM @charges WHERE email IN ?) AS payer",
                  {addresses});
}

std::vector<TransactionId> RelatedCharges::planChargesOf(const std::vector<Email>& addresses) {
    return select("SELECT id FROM @charges WHERE has_plan > has_invoice_action AND email IN ?", {addresses});
}

std::vector<TransactionId> RelatedCharges::allOf(const QString& identifier) {
    return select("SELECT id FROM @charges WHERE email = ? UNION ALL "
                  "SELECT id FROM @charges WHERE card_signature = ? AND card_signature <> ''",
                  {identifier, identifier});
}

std::map<QString, std::int64_t> RelatedCharges::countsAbove(std::int64_t floor, const Payer& payers) {
    std::map<QString, std::int64_t> counts;
    m_workspace.connection().query(
        m_workspace.sql(
            "SELECT email, count(*) FROM @charges WHERE email IN ? GROUP BY email HAVING count(*) > ? "
            "UNION ALL SELECT card_signature, count(*) FROM @charges WHERE card_signature IN ? AND "
            "card_signature <> '' GROUP BY card_signature HAVING count(*) > ?"),
        {payers.addresses, floor, toTexts(payers.cards), floor},
        [&](const Row& row) { counts[row.text(0)] = row.integer(1); });
    return counts;
}

std::vector<Email> RelatedCharges::withMoreCardsThan(std::int64_t count,
                                                     const std::vector<Email>& addresses) {
    return m_workspace.connection().rows(
        m_workspace.sql("SELECT email FROM @charges WHERE email IN ? GROUP BY email "
                        "HAVING count(DISTINCT nullif(card_signature, '')) > ?"),
        {addresses, count}, [](const Row& row) { return Email(row.text(0)); });
}

} // namespace chargeonce
