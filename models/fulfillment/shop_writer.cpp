#include "models/fulfillment/shop_writer.h"

#include "models/core/collections.h"
#include "models/paystack/webhook_event.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUuid>

#include <unordered_map>
#include <unordered_set>

namespace chargeonce {
namespace {

/// The same JSON, in characters that any column holds, be it latin1.
QString withAsciiEscapes(const QString& json) {
    QString escaped;
    for (const QChar character : json) {
        if (character.unicode() < 0x80) {
            escaped += character;
        } else {
            escaped += QString::asprintf("\\u%04x", character.unicode());
        }
    }
    return escaped;
}

/// JSON can spell U+0000 and half of a surrogate pair, and a database's JSON column refuses both.
QString storable(const QByteArray& json, Dialect dialect) {
    static const QRegularExpression unstorable(
        R"(\\(?:\\|ud[89ab]..\\ud[c-f]..)(*SKIP)(*FAIL)|\\u(?:0000|d[89a-f]..))",
        QRegularExpression::CaseInsensitiveOption);
    QString text = masked(json);
    if (json.contains("\\u")) {
        text.replace(unstorable, "\\ufffd");
    }
    return dialect == Dialect::MySql ? withAsciiEscapes(text) : text;
}

/// Someone with another workspace has no other way to know of a part that was tied by hand.
QByteArray paymentDataOf(const DueSale& sale) {
    QByteArray json = sale.payment->json;
    if (!sale.otherParts.empty()) {
        const QJsonDocument parts(QJsonArray::fromStringList(toTexts(sale.otherParts)));
        json.insert(json.indexOf('{') + 1,
                    '"' + QByteArray(partPaymentsKey) + "\":" + parts.toJson(QJsonDocument::Compact) + ',');
    }
    return json;
}

struct Cells {
    QStringList columns;
    Values values;

    void add(const OptionalColumn& column, Value value) {
        if (column && !columns.contains(column->quoted)) {
            columns.append(column->quoted);
            values.push_back(std::move(value));
        }
    }
};

class ShopWriter {
public:
    ShopWriter(Shop& shop, const std::vector<DueSale>& sales)
        : m_layout(shop.layout()), m_connection(shop.connection()), m_sales(sales) {
        for (const DueSale& sale : sales) {
            append(m_orderIds, pluck(sale.orders, &Order::id));
        }
    }

    void markFulfilled() {
        const OrdersTable& table = m_layout.orders();
        const Value fulfilled = table.status.stored(m_layout.statusesOf(OrderState::Fulfilled).front());
        std::vector<Cells> rows;
        Values statuses;
        for (const DueSale& sale : m_sales) {
            const QString json =
                table.paymentData ? storable(paymentDataOf(sale), m_connection.dialect()) : QString();
            for (const Order& order : sale.orders) {
                Cells& cells = rows.emplace_back();
                cells.add(table.status, fulfilled);
                addTime(cells, table.paidAt, sale.payment->charge.happenedAt(), order.id);
                addTime(cells, table.updatedAt, m_now, order.id);
                cells.add(table.paymentData, json);
                statuses.push_back(table.status.stored(order.status));
            }
        }
        QStringList assignments;
        Values values;
        for (qsizetype index = 0; const QString& column : rows.front().columns) {
            const auto cells = pluck(rows, [&](const Cells& row) { return row.values[index]; });
            assignments.append(column + " = " + byOrder(column, cells, values));
            ++index;
        }
        const auto [isWanted, ids] = table.key.isOneOf(toTexts(m_orderIds));
        values.push_back(ids);
        // Naming the status keeps this to one winner even on a table that takes no row locks.
        const QString oldStatus = byOrder(table.status.quoted, statuses, values);
        const auto changed =
            m_connection.execute(fill("UPDATE %1 SET %2 WHERE %3 AND %4 = %5", table.quoted,
                                      assignments.join(", "), isWanted, table.status.quoted, oldStatus),
                                 values);
        if (changed != std::ssize(m_orderIds)) {
            throw Failure(
                FailureKind::Refused,
                fill("The database changed %1 instead of one for order %2, so nothing was kept. Check that "
                     "orders.table is a table that this login may update.",
                     counted(changed, "row"), toTexts(m_orderIds).join(" and for order ")));
        }
    }

    void recordMarkers() {
        const auto& table = m_layout.markers();
        if (!table) {
            return;
        }
        std::unordered_set<QString> recorded = recordedNames(*table);
        QStringList columns;
        std::vector<Values> rows;
        for (const DueSale& sale : m_sales) {
            if (recorded.insert(markerName(*table, sale)).second) {
                std::optional<Cells> cells = markerFor(*table, sale);
                if (!cells) {
                    return;
                }
                columns = cells->columns;
                rows.push_back(std::move(cells->values));
            }
        }
        const bool isMySql = m_connection.dialect() == Dialect::MySql;
        m_connection.insertRows(fill("INSERT INTO %1 (%2)", table->quoted, columns.join(", ")), rows,
                                isMySql ? fill("ON DUPLICATE KEY UPDATE %1 = %1", columns.value(0))
                                        : "ON CONFLICT DO NOTHING");
    }

private:
    /// An expression that gives each order its own one of `cells`. Its parameters are added to `values`.
    QString byOrder(const QString& column, const Values& cells, Values& values) const {
        if (std::ranges::all_of(cells,
                                [&](const Value& cell) { return cell.content() == cells[0].content(); })) {
            values.push_back(cells[0]);
            return "?";
        }
        const ShopColumn& key = m_layout.orders().key;
        for (std::size_t index = 0; index < cells.size(); ++index) {
            values.insert(values.end(), {key.stored(m_orderIds[index].text()), cells[index]});
        }
        // The last branch is never taken. It has PostgreSQL read the others as the column's own type.
        return fill("CASE %1%2 ELSE %3 END", key.comparable(),
                    QString(" WHEN ? THEN ?").repeated(std::ssize(cells)), column);
    }

    static QString markerName(const MarkersTable& table, const DueSale& sale) {
        return table.eventId ? toText(sale.payment->charge.id) : sale.payment->charge.reference.text();
    }

    std::unordered_set<QString> recordedNames(const MarkersTable& table) {
        const ShopColumn& column = table.eventId ? *table.eventId : *table.reference;
        const auto [condition, wanted] = column.isOneOf(
            toTexts(pluck(m_sales, [&](const DueSale& sale) { return markerName(table, sale); })));
        std::unordered_set<QString> names;
        m_connection.query(fill("SELECT %1 FROM %2 WHERE %3", column.readable(), table.quoted, condition),
                           {wanted}, [&](const Row& row) { names.insert(row.text(0)); });
        return names;
    }

    /// Empty if the table needs a value that we cannot know.
    std::optional<Cells> markerFor(const MarkersTable& table, const DueSale& sale) {
        const OrderId& order = sale.orders.back().id;
        Cells cells;
        cells.add(table.eventId, toText(sale.payment->charge.id));
        cells.add(table.eventType, "charge.success");
        cells.add(table.reference, sale.payment->charge.reference);
        addTime(cells, table.processedAt, m_now, order);
        for (const Column& column : table.unmappedRequired) {
            const ShopColumn extra{column, m_connection.quoted(column.name)};
            if (column.name == table.key.column.name && column.type != ColumnType::Integer) {
                cells.add(extra, QUuid::createUuid().toString(QUuid::WithoutBraces));
            } else if (column.type == ColumnType::Json) {
                cells.add(extra, fill(R"({"event":"charge.success","data":%1})",
                                      storable(sale.payment->json, m_connection.dialect())));
            } else if (column.type == ColumnType::Timestamp || column.type == ColumnType::ZonedTimestamp) {
                addTime(cells, extra, m_now, order);
            } else {
                // Its meaning is the shop's own. The order's status already stops a second fulfillment.
                return std::nullopt;
            }
        }
        return cells;
    }

    void addTime(Cells& cells, const OptionalColumn& column, Moment moment, const OrderId& order) {
        if (column) {
            cells.add(column, timeValue(column->column.type, moment, order));
        }
    }

    /// Where the column's type leaves the form open, the order's own date shows which the shop uses.
    Value timeValue(ColumnType type, Moment moment, const OrderId& order) {
        const Dialect dialect = m_connection.dialect();
        if (dialect == Dialect::MySql && type == ColumnType::ZonedTimestamp) {
            return serverTimeAt(moment);
        }
        const bool isOpenForm = dialect == Dialect::Sqlite || type == ColumnType::Text;
        const QString sample = isOpenForm || type == ColumnType::Integer ? dateOf(order) : QString();
        const bool isCount = sample.toLongLong() > 0;
        if (type == ColumnType::Integer || (isOpenForm && isCount)) {
            const auto digits = isCount ? sample.size() : 0;
            const auto count = moment.time_since_epoch() / (digits > 14   ? Duration(1us)
                                                            : digits > 11 ? Duration(1ms)
                                                                          : Duration(1s));
            return dialect == Dialect::Postgres ? Value(toText(count)) : Value(count);
        }
        if (isOpenForm ? sample.contains('T')
                       : dialect == Dialect::Postgres && type == ColumnType::ZonedTimestamp) {
            return isoText(moment);
        }
        return toDateTime(moment, m_layout.mapping().storedTimezone).toString(u"yyyy-MM-dd HH:mm:ss");
    }

    /// MySQL takes a TIMESTAMP only as a time in the server's zone.
    QString serverTimeAt(Moment moment) {
        const std::int64_t seconds = moment.time_since_epoch() / 1s;
        QString& time = m_serverTimes[seconds];
        if (time.isEmpty()) {
            time = m_connection.text("SELECT FROM_UNIXTIME(?)", {seconds}).value_or("");
        }
        return time;
    }

    QString dateOf(const OrderId& order) {
        const OrdersTable& table = m_layout.orders();
        const OptionalColumn& dated = table.createdAt ? table.createdAt : table.updatedAt;
        if (dated && m_dates.empty()) {
            const auto [condition, ids] = table.key.isOneOf(toTexts(m_orderIds));
            m_connection.query(fill("SELECT %1, %2 FROM %3 WHERE %4", table.key.readable(), dated->quoted,
                                    table.quoted, condition),
                               {ids}, [&](const Row& row) { m_dates[OrderId(row.text(0))] = row.text(1); });
        }
        return m_dates[order];
    }

    const ShopLayout& m_layout;
    Connection& m_connection;
    const std::vector<DueSale>& m_sales;
    std::vector<OrderId> m_orderIds;
    std::unordered_map<OrderId, QString> m_dates;
    std::unordered_map<std::int64_t, QString> m_serverTimes;
    Moment m_now = currentTime();
};

} // namespace

void writeFulfillments(Shop& shop, const std::vector<DueSale>& sales) {
    ShopWriter writer(shop, sales);
    writer.markFulfilled();
    writer.recordMarkers();
}

} // namespace chargeonce
