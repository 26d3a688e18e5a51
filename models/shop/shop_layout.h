#pragma once

#include "models/domain/order.h"
#include "models/profile/profile.h"
#include "models/storage/schema.h"

namespace chargeonce {

/// A column that the shop really has.
struct ShopColumn {
    Column column;
    QString quoted;
    Dialect dialect = Dialect::Sqlite;

    /// The expression that reads it as text or a plain number.
    QString readable() const;
    /// The expression to compare with what `stored` gives.
    QString comparable() const;
    /// "column IN ?", with only those of `wanted` that the column's type can hold.
    std::pair<QString, Value> isOneOf(const QStringList& wanted) const;
    /// The parameter that writes, or compares with, what `readable` would give as `text`.
    Value stored(const QString& text) const;
};
using OptionalColumn = std::optional<ShopColumn>;

/// What reading either table takes. The first selected cell is the key.
struct ShopTable {
    QString quoted;
    ShopColumn key;
    QString cells;     ///< All that a record is read from.
    QString selection; ///< "SELECT cells FROM table".
    /// The first `comparedCount` of `cells`, which are cheap to read and tell whether a row has changed.
    QString comparedCells;
    int comparedCount = 0;
    OptionalColumn changedAt; ///< Shows new or changed rows where the key does not.
};

struct OrdersTable : ShopTable {
    ShopColumn reference;
    ShopColumn status;
    OptionalColumn email, amount, currency, createdAt, updatedAt, paidAt, paymentData;
};

struct MarkersTable : ShopTable {
    OptionalColumn eventId, eventType, reference, processedAt;
    std::vector<Column> unmappedRequired; ///< Columns that a new row cannot do without.
};

/// The profile's mapping, checked against the shop's real schema.
class ShopLayout {
public:
    ShopLayout(Connection& connection, const Profile& profile);

    const OrdersMapping& mapping() const { return m_mapping; }
    const OrdersTable& orders() const { return m_orders; }
    const std::optional<MarkersTable>& markers() const { return m_markers; }

    /// These read a row of the table's `selection`.
    Order readOrder(const Row& row) const;
    Marker readMarker(const Row& row) const;

    const QStringList& statusesOf(OrderState state) const;
    /// What cannot be checked for want of a table or column, in sentences. A gap could hide a finding, and a
    /// note cannot.
    QStringList gaps() const;
    QStringList notes() const;
    QStringList blindSpots() const { return gaps() + notes(); }

private:
    OrdersMapping m_mapping;
    OrdersTable m_orders;
    std::optional<MarkersTable> m_markers;
    QHash<QString, OrderState> m_states;
};

} // namespace chargeonce
