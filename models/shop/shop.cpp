#include "models/shop/shop.h"

#include "models/core/collections.h"

#include <unordered_set>

namespace chargeonce {

Shop::Shop(Connection& connection, const Profile& profile)
    : m_connection(connection), m_layout(connection, profile) {}

std::vector<Order> Shop::ordersWhere(const QString& condition, const Values& values) {
    return m_connection.rows(m_layout.orders().selection + " WHERE " + condition, values,
                             [this](const Row& row) { return m_layout.readOrder(row); });
}

template <class Id>
std::vector<Order> Shop::ordersWith(const ShopColumn& column, Id Order::* member,
                                    const std::vector<Id>& wanted, const QString& suffix) {
    if (wanted.empty()) {
        return {};
    }
    const auto [condition, values] = column.isOneOf(toTexts(wanted));
    // The database may compare without case or trailing spaces; we do not.
    const std::unordered_set<Id> exact(wanted.begin(), wanted.end());
    return filtered(ordersWhere(condition + suffix, {values}),
                    [&](const Order& order) { return exact.contains(order.*member); });
}

std::vector<Order> Shop::ordersById(const std::vector<OrderId>& ids) {
    return ordersWith(m_layout.orders().key, &Order::id, ids);
}

std::vector<Order> Shop::ordersByReference(const std::vector<Reference>& references) {
    return ordersWith(m_layout.orders().reference, &Order::reference, references);
}

QString Shop::whyIncomplete() {
    return {};
}

std::vector<Order> Shop::lockOrders(const std::vector<OrderId>& ids, IfLocked ifLocked) {
    // On SQLite, the transaction already holds the only write lock.
    const ShopColumn& key = m_layout.orders().key;
    const char* lock = ifLocked == IfLocked::Skip ? " FOR UPDATE SKIP LOCKED" : " FOR UPDATE";
    return ordersWith(
        key, &Order::id, ids,
        fill(" ORDER BY %1%2", key.quoted, m_connection.dialect() == Dialect::Sqlite ? "" : lock));
}

std::vector<Order> Shop::ordersByStoredPayment(const std::vector<Reference>& /*references*/) {
    return {};
}

std::vector<Order> Shop::ordersByEmail(const Email& email) {
    return ordersByEmailAnd("1 = 1", email);
}

std::vector<Order> Shop::newerOrdersByEmail(const Email& email, const OrderId& after) {
    return ordersByEmailAnd(fill("%1 > %2", m_layout.orders().key.quoted, after.text().toLongLong()), email);
}

std::vector<Order> Shop::ordersByEmailAnd(const QString& condition, const Email& email) {
    const OptionalColumn& column = m_layout.orders().email;
    if (!column) {
        return {};
    }
    return filtered(ordersWhere(fill("%1 AND lower(trim(%2)) = ?", condition, column->quoted), {email}),
                    [&](const Order& order) { return order.email == email; });
}

std::vector<Marker> Shop::markersFor(const std::vector<Charge>& charges) {
    const auto& table = m_layout.markers();
    if (!table || charges.empty()) {
        return {};
    }
    const MarkerNames names = markerNamesOf(charges);
    QStringList conditions;
    Values values;
    for (const auto& [column, wanted] :
         {std::pair(table->eventId, names.eventIds), std::pair(table->reference, names.references)}) {
        if (column) {
            auto [condition, value] = column->isOneOf(wanted);
            conditions.append(condition);
            values.push_back(std::move(value));
        }
    }
    return m_connection.rows(table->selection + " WHERE " + conditions.join(" OR "), values,
                             [this](const Row& row) { return m_layout.readMarker(row); });
}

std::vector<Order> Shop::recentOrders(int limit, std::optional<OrderState> state, bool needsReference) {
    const OrdersTable& table = m_layout.orders();
    QString condition = needsReference ? fill("%1 IS NOT NULL", table.reference.quoted) : "1 = 1";
    Values values;
    if (needsReference && table.reference.column.type == ColumnType::Text) {
        condition += fill(" AND %1 <> ''", table.reference.quoted);
    }
    if (state) {
        auto [hasStatus, statuses] = table.status.isOneOf(m_layout.statusesOf(*state));
        condition += " AND " + hasStatus;
        values.push_back(std::move(statuses));
    }
    const ShopColumn age =
        table.key.column.type == ColumnType::Integer ? table.key : table.createdAt.value_or(table.key);
    return ordersWhere(fill("%1 AND %2 IS NOT NULL ORDER BY %2 DESC LIMIT %3", condition, age.quoted, limit),
                       values);
}

} // namespace chargeonce
