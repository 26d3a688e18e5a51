#include "models/shop/shop.h"

#include "models/core/collections.h"
#include "models/shop/hidden_rows.h"
#include "models/shop/mysql_text.h"
#include "models/shop/table_reader.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <unordered_set>

namespace chargeonce {
namespace {

/// A replica is always a little behind; up to this much counts as current.
constexpr Duration toleratedLag = 2min;
constexpr Duration whyIncompleteLifetime = 1s;
constexpr int recentRows = 500;
/// With more references than this, searching each payload for each of them costs more than sending it.
constexpr std::size_t mostSearchedReferences = 20;

/// The column that sorts orders by age.
ShopColumn ageOf(const OrdersTable& table) {
    return table.key.column.type == ColumnType::Integer ? table.key : table.createdAt.value_or(table.key);
}

/// The longest part of a reference that no JSON encoder escapes.
QString plainPartOf(const Reference& reference) {
    static const QRegularExpression mayBeEscaped("[^A-Za-z0-9_.-]");
    return std::ranges::max(reference.text().split(mayBeEscaped), {}, &QString::size);
}

QString containsText(const ShopColumn& column) {
    if (column.dialect != Dialect::Postgres) {
        return fill("instr(%1, ?) > 0", column.dialect == Dialect::MySql
                                            ? column.quoted
                                            : fill("CAST(%1 AS TEXT)", column.quoted));
    }
    return fill(column.column.declaredType == u"bytea" ? "position(convert_to(?, 'UTF8') IN %1) > 0"
                                                       : "strpos(%1::text, ?) > 0",
                column.quoted);
}

} // namespace

Shop::Shop(Connection& connection, const Profile& profile)
    : m_connection(connection), m_layout(connection, profile) {}

std::vector<Order> Shop::ordersWhere(const QString& condition, const Values& values) {
    std::vector<Order> orders;
    const OrdersTable& table = m_layout.orders();
    const auto add = [&](const Row& row) { orders.push_back(m_layout.readOrder(row)); };
    readRows(m_connection, table, table.cells, add, condition, values);
    return orders;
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
    const auto read = [this](const Row& row) { return m_layout.readOrder(row); };
    return filtered(
        suffix.isEmpty()
            ? ordersWhere(condition, {values})
            : m_connection.rows(m_layout.orders().selection + " WHERE " + condition + suffix, {values}, read),
        [&](const Order& order) { return exact.contains(order.*member); });
}

std::vector<Order> Shop::ordersById(const std::vector<OrderId>& ids) {
    return ordersWith(m_layout.orders().key, &Order::id, ids);
}

std::vector<Order> Shop::ordersByReference(const std::vector<Reference>& references) {
    return ordersWith(m_layout.orders().reference, &Order::reference, references);
}

QString Shop::whyIncomplete() {
    return std::chrono::steady_clock::now() < m_whyIncompleteExpiresAt ? m_whyIncomplete : whyIncompleteNow();
}

QString Shop::whyIncompleteNow() {
    QStringList sentences = whyRowsMayBeHidden(m_connection, m_layout.orders().quoted);
    if (const auto& markers = m_layout.markers()) {
        sentences += whyRowsMayBeHidden(m_connection, markers->quoted);
        sentences.removeDuplicates();
    }
    const ServerState server = readServerState(m_connection);
    if (server.isReplica && server.replicaLag.value_or(Duration::max()) > toleratedLag) {
        sentences.append(replicaNote(server) + " Point shop.url at the primary.");
    }
    m_whyIncomplete = sentences.join(' ');
    m_whyIncompleteExpiresAt = std::chrono::steady_clock::now() + whyIncompleteLifetime;
    return m_whyIncomplete;
}

std::vector<Order> Shop::lockOrders(const std::vector<OrderId>& ids, IfLocked ifLocked) {
    // On SQLite, the transaction already holds the only write lock.
    const ShopColumn& key = m_layout.orders().key;
    const char* lock = ifLocked == IfLocked::Skip ? " FOR UPDATE SKIP LOCKED" : " FOR UPDATE";
    return ordersWith(
        key, &Order::id, ids,
        fill(" ORDER BY %1%2", key.quoted, m_connection.dialect() == Dialect::Sqlite ? "" : lock));
}

std::vector<Order> Shop::ordersByStoredPayment(const std::vector<Reference>& references) {
    return storingOneOf(references, "1 = 1", {});
}

std::vector<Order> Shop::recentOrdersByStoredPayment(const std::vector<Reference>& references) {
    const OrdersTable& table = m_layout.orders();
    if (!table.paymentData || references.empty()) {
        return {};
    }
    QStringList ids;
    readHighestRows(m_connection, table, table.key.readable(), ageOf(table), recentRows,
                    [&](const Row& row) { ids.append(row.text(0)); });
    auto [isRecent, keys] = table.key.isOneOf(ids);
    return storingOneOf(references, isRecent, {std::move(keys)});
}

std::map<Reference, OrderId> Shop::partPaymentsOf(const std::optional<std::vector<OrderId>>& ids) {
    const OrdersTable& table = m_layout.orders();
    std::map<Reference, OrderId> parts;
    if (!table.paymentData || (ids && ids->empty())) {
        return parts;
    }
    QString condition = containsText(*table.paymentData);
    Values values{QString(partPaymentsKey)};
    if (ids) {
        auto [isWanted, keys] = table.key.isOneOf(toTexts(*ids));
        condition += " AND " + isWanted;
        values.push_back(std::move(keys));
    }
    const bool isBytes = table.paymentData->column.declaredType == u"bytea";
    readRows(
        m_connection, table, fill("%1, %2", table.key.readable(), table.paymentData->quoted),
        [&](const Row& row) {
            const QJsonDocument stored =
                QJsonDocument::fromJson(isBytes ? row.blob(1) : row.text(1).toUtf8());
            for (const auto& part : stored[partPaymentsKey].toArray()) {
                parts.emplace(part.toString(), row.text(0));
            }
        },
        condition, values);
    return parts;
}

std::vector<Order> Shop::storingOneOf(const std::vector<Reference>& references, const QString& condition,
                                      Values values) {
    const OrdersTable& table = m_layout.orders();
    std::unordered_set<Reference> wanted(references.begin(), references.end());
    wanted.erase(Reference());
    if (!table.paymentData || wanted.empty()) {
        return {};
    }
    // A database fails on a cell that is not JSON, so it only narrows the rows down, and we parse them.
    QString mayHoldOne = table.paymentData->quoted + " IS NOT NULL";
    if (wanted.size() <= mostSearchedReferences) {
        mayHoldOne = QStringList(std::ssize(wanted), containsText(*table.paymentData)).join(" OR ");
        append(values,
               pluck(wanted, [](const Reference& reference) { return Value(plainPartOf(reference)); }));
    }
    std::vector<Order> orders;
    const auto keepIfWanted = [&](const Row& row) {
        if (Order order = m_layout.readOrder(row); wanted.contains(order.storedPayment)) {
            orders.push_back(std::move(order));
        }
    };
    readRows(m_connection, table, table.cells, keepIfWanted, fill("%1 AND (%2)", condition, mayHoldOne),
             values);
    return orders;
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
    return filtered(ordersWhere(fill("%1 AND lower(trim(%2)) = ?", condition, asUnicode(*column)), {email}),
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
    std::vector<Marker> markers;
    const auto add = [&](const Row& row) { markers.push_back(m_layout.readMarker(row)); };
    readRows(m_connection, *table, table->cells, add, conditions.join(" OR "), values);
    return markers;
}

std::vector<Order> Shop::recentOrders(int limit, std::optional<OrderState> state, bool needsReference) {
    const OrdersTable& table = m_layout.orders();
    QString condition = needsReference ? fill("%1 IS NOT NULL", table.reference.quoted) : "1 = 1";
    Values values;
    if (needsReference && table.reference.column.type == ColumnType::Text) {
        condition += fill(" AND %1 <> ?", table.reference.quoted);
        values.emplace_back("");
    }
    if (state) {
        auto [hasStatus, statuses] = table.status.isOneOf(m_layout.statusesOf(*state));
        condition += " AND " + hasStatus;
        values.push_back(std::move(statuses));
    }
    std::vector<Order> orders;
    const auto add = [&](const Row& row) { orders.push_back(m_layout.readOrder(row)); };
    readHighestRows(m_connection, table, table.cells, ageOf(table), limit, add, condition, values);
    return orders;
}

} // namespace chargeonce
