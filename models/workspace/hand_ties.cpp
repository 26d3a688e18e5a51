#include "models/workspace/hand_ties.h"

namespace chargeonce {
namespace {

Values toRow(const HandTie& tie) {
    return {tie.transaction.value_or(TransactionId()), tie.reference, tie.order};
}

} // namespace

std::vector<HandTie> HandTieStore::all() {
    return m_workspace.connection().rows(
        m_workspace.sql("SELECT charge_id, reference, order_id FROM @hand_ties"), {}, [](const Row& row) {
            const TransactionId id{static_cast<std::uint64_t>(row.integer(0))};
            return HandTie{id == TransactionId() ? std::nullopt : std::optional(id), Reference(row.text(1)),
                           OrderId(row.text(2))};
        });
}

bool HandTieStore::add(const HandTie& tie) {
    return m_workspace.connection().execute(
               m_workspace.sql("INSERT INTO @hand_ties (charge_id, reference, order_id) VALUES (?, ?, ?) "
                               "ON CONFLICT DO NOTHING"),
               toRow(tie)) > 0;
}

bool HandTieStore::remove(const HandTie& tie) {
    return m_workspace.connection().execute(
               m_workspace.sql(
                   "DELETE FROM @hand_ties WHERE charge_id = ? AND reference = ? AND order_id = ?"),
               toRow(tie)) > 0;
}

} // namespace chargeonce
