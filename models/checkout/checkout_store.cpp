#include "models/checkout/checkout_store.h"

namespace chargeonce {

std::vector<CheckoutAttempt> CheckoutStore::attemptsAt(const OrderId& order) {
    return m_workspace.connection().rows(
        m_workspace.sql(
            "SELECT number, reference, amount, currency, started_at, url, access_code, is_lost, email "
            "FROM @checkouts WHERE order_id = ? ORDER BY number"),
        {order}, [&](const Row& row) {
            return CheckoutAttempt{
                .orderId = order,
                .number = row.integer(0),
                .reference = Reference(row.text(1)),
                .amount = {row.integer(2), Currency::parse(row.view(3)).value_or(Currency())},
                .email = Email(row.text(8)),
                .startedAt = row.moment(4),
                .link = {row.text(5), row.text(6)},
                .isLost = row.integer(7) != 0};
        });
}

bool CheckoutStore::claim(const CheckoutAttempt& attempt) {
    return m_workspace.connection().execute(
               m_workspace.sql(
                   "INSERT INTO @checkouts (order_id, number, reference, amount, currency, "
                   "started_at, url, access_code, is_lost, email) VALUES (?, ?, ?, ?, ?, ?, '', '', 0, ?) "
                   "ON CONFLICT DO NOTHING"),
               {attempt.orderId, attempt.number, attempt.reference, attempt.amount.minor,
                attempt.amount.currency.code(), attempt.startedAt, attempt.email}) > 0;
}

bool CheckoutStore::changeOpening(const CheckoutAttempt& attempt, const QString& change, Values values) {
    values.insert(values.end(), {attempt.orderId, attempt.number, attempt.startedAt});
    return m_workspace.connection().execute(
               m_workspace.sql(change + " WHERE order_id = ? AND number = ? AND started_at = ? AND url = '' "
                                        "AND is_lost = 0"),
               values) > 0;
}

bool CheckoutStore::complete(const CheckoutAttempt& attempt) {
    return changeOpening(attempt, "UPDATE @checkouts SET url = ?, access_code = ?",
                         {attempt.link.url, attempt.link.accessCode});
}

bool CheckoutStore::markLost(const CheckoutAttempt& attempt) {
    return changeOpening(attempt, "UPDATE @checkouts SET is_lost = 1");
}

bool CheckoutStore::withdraw(const CheckoutAttempt& attempt) {
    return changeOpening(attempt, "DELETE FROM @checkouts");
}

} // namespace chargeonce
