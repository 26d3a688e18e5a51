#include "models/shop/recheck_queue.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

enum SubjectKind { OrderSubject, ReferenceSubject, TransactionSubject };

} // namespace

void RecheckQueue::add(const Subjects& subjects, Moment dueAt) {
    std::vector<Values> rows;
    const auto addAll = [&](int kind, const QStringList& names) {
        for (const QString& name : names) {
            if (!name.isEmpty()) {
                rows.push_back({dueAt, kind, name});
            }
        }
    };
    addAll(OrderSubject, toTexts(subjects.orders));
    addAll(ReferenceSubject, toTexts(subjects.references));
    addAll(TransactionSubject, toTexts(subjects.transactions));
    // Replacing gives the entry a new number, so one that is being judged just now is judged again.
    m_connection.insertRows("INSERT OR REPLACE INTO rechecks (due_at, kind, name)", rows);
}

RecheckQueue::Batch RecheckQueue::due(Moment now, int limit) {
    Batch batch;
    m_connection.query("SELECT entry, kind, name FROM rechecks WHERE due_at <= ? LIMIT ?", {now, limit},
                       [&](const Row& row) {
                           batch.entries.push_back(row.integer(0));
                           if (row.integer(1) == OrderSubject) {
                               batch.subjects.orders.emplace_back(row.text(2));
                           } else if (row.integer(1) == ReferenceSubject) {
                               batch.subjects.references.emplace_back(row.text(2));
                           } else {
                               batch.subjects.transactions.push_back(
                                   TransactionId{row.text(2).toULongLong()});
                           }
                       });
    return batch;
}

void RecheckQueue::remove(const Batch& batch) {
    m_connection.execute("DELETE FROM rechecks WHERE entry IN ?", {batch.entries});
}

void RecheckQueue::setUnconfirmed(const std::vector<OrderId>& judged, const std::vector<Order>& unconfirmed) {
    if (m_connection.integer("SELECT 1 FROM unconfirmed LIMIT 1")) {
        m_connection.execute("DELETE FROM unconfirmed WHERE order_id IN ?", {judged});
    }
    m_connection.insertRows("INSERT OR REPLACE INTO unconfirmed (order_id, reference, created_at)",
                            pluck(unconfirmed, [](const Order& order) {
                                return Values{order.id, order.reference, order.createdAt};
                            }));
}

std::vector<Reference> RecheckQueue::unconfirmed(int limit) {
    return distinct(m_connection.rows("SELECT reference FROM unconfirmed ORDER BY created_at DESC LIMIT ?",
                                      {limit}, [](const Row& row) { return Reference(row.text(0)); }));
}

std::int64_t RecheckQueue::unconfirmedCount() {
    return m_connection.integer("SELECT count(*) FROM unconfirmed").value_or(0);
}

} // namespace chargeonce
