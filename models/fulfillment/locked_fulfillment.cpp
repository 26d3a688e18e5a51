#include "models/fulfillment/locked_fulfillment.h"

#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/findings/scanner.h"
#include "models/paystack/webhook_event.h"
#include "models/session/session.h"
#include "models/webhooks/routing.h"

#include <QUuid>

namespace chargeonce {
namespace {

/// Writes to the shop in the forms that its own code uses.
class ShopWriter {
public:
    ShopWriter(Shop& shop, const Charge& charge, const QByteArray& json)
        : m_shop(shop), m_connection(shop.connection()), m_charge(charge), m_json(masked(json)) {}

    void markFulfilled(const Order& order) {
        const OrdersTable& table = m_shop.layout().orders();
        const Value id = table.key.stored(order.id.text());
        if (const OptionalColumn& dated = table.createdAt ? table.createdAt : table.updatedAt) {
            m_sampleTime = m_connection
                               .text(fill("SELECT %1 FROM %2 WHERE %3 = ?", dated->quoted, table.quoted,
                                          table.key.quoted),
                                     {id})
                               .value_or("");
        }
        Cells cells;
        cells.add(table.status,
                  table.status.stored(m_shop.layout().statusesOf(OrderState::Fulfilled).front()));
        addTime(cells, table.paidAt, m_charge.happenedAt());
        addTime(cells, table.updatedAt, currentTime());
        cells.add(table.paymentData, m_json);
        cells.values.insert(cells.values.end(), {id, table.status.stored(order.status)});
        // Naming the status keeps this to one winner even on a table that takes no row locks.
        const auto changed =
            m_connection.execute(fill("UPDATE %1 SET %2 = ? WHERE %3 = ? AND %4 = ?", table.quoted,
                                      cells.columns.join(" = ?, "), table.key.quoted, table.status.quoted),
                                 cells.values);
        if (changed != 1) {
            throw Failure(
                FailureKind::Refused,
                fill("The database changed %1 instead of one for order %2, so nothing was kept. Check that "
                     "orders.table is a table that this login may update.",
                     counted(changed, "row"), order.id));
        }
    }

    void recordMarker() {
        const auto& table = m_shop.layout().markers();
        if (!table || hasMarker(*table)) {
            return;
        }
        Cells cells;
        cells.add(table->eventId, toText(m_charge.id));
        cells.add(table->eventType, "charge.success");
        cells.add(table->reference, m_charge.reference);
        addTime(cells, table->processedAt, currentTime());
        for (const Column& column : table->unmappedRequired) {
            const ShopColumn extra{column, m_connection.quoted(column.name)};
            if (column.name == table->key.column.name && column.type != ColumnType::Integer) {
                cells.add(extra, QUuid::createUuid().toString(QUuid::WithoutBraces));
            } else if (column.type == ColumnType::Json) {
                cells.add(extra, fill(R"({"event":"charge.success","data":%1})", m_json));
            } else if (column.type == ColumnType::Timestamp || column.type == ColumnType::ZonedTimestamp) {
                addTime(cells, extra, currentTime());
            } else {
                // Its meaning is the shop's own. The order's status already stops a second fulfillment.
                return;
            }
        }
        const bool isMySql = m_connection.dialect() == Dialect::MySql;
        m_connection.insertRows(fill("INSERT INTO %1 (%2)", table->quoted, cells.columns.join(", ")),
                                {cells.values},
                                isMySql ? fill("ON DUPLICATE KEY UPDATE %1 = %1", cells.columns.front())
                                        : "ON CONFLICT DO NOTHING");
    }

private:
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

    bool hasMarker(const MarkersTable& table) {
        const auto [condition, value] = table.eventId ? table.eventId->isOneOf({toText(m_charge.id)})
                                                      : table.reference->isOneOf({m_charge.reference.text()});
        return m_connection
            .integer(fill("SELECT 1 FROM %1 WHERE %2 LIMIT 1", table.quoted, condition), {value})
            .has_value();
    }

    void addTime(Cells& cells, const OptionalColumn& column, Moment moment) const {
        if (column) {
            cells.add(column, timeValue(column->column.type, moment));
        }
    }

    /// Where the column's type leaves the form open, the order's own date shows which the shop uses.
    Value timeValue(ColumnType type, Moment moment) const {
        const Dialect dialect = m_connection.dialect();
        const bool isOpenForm = dialect == Dialect::Sqlite || type == ColumnType::Text;
        const bool isCount = m_sampleTime.toLongLong() > 0;
        if (type == ColumnType::Integer || (isOpenForm && isCount)) {
            const auto digits = isCount ? m_sampleTime.size() : 0;
            return moment.time_since_epoch() / (digits > 14   ? Duration(1us)
                                                : digits > 11 ? Duration(1ms)
                                                              : Duration(1s));
        }
        if (isOpenForm ? m_sampleTime.contains('T')
                       : dialect == Dialect::Postgres && type == ColumnType::ZonedTimestamp) {
            return isoText(moment);
        }
        return toDateTime(moment, m_shop.layout().mapping().storedTimezone).toString(u"yyyy-MM-dd HH:mm:ss");
    }

    Shop& m_shop;
    Connection& m_connection;
    const Charge& m_charge;
    QString m_json;
    QString m_sampleTime;
};

} // namespace

Eligibility fulfillLocked(Session& session, const Charge& charge, const QByteArray& json, Evidence evidence) {
    Shop& shop = session.shop();
    const ShopTraits traits = traitsOf(session);
    const bool queues = queuesDeliveries(session.profile());
    if (queues) {
        session.workspace(); // Brings the outbox's table up to date before any lock is held.
    }
    const auto tiedOrders = [&] {
        const Ties ties = tie(evidence, traits);
        const Sale* sale = ties.saleOf(charge.reference);
        return sale != nullptr ? pluck(sale->orders, &Order::id) : std::vector<OrderId>();
    };
    const auto result = attempt([&] {
        const auto ids = tiedOrders();
        Transaction transaction(shop.connection());
        std::erase_if(evidence.orders, [&](const Order& order) { return contains(ids, order.id); });
        append(evidence.orders, shop.lockOrders(ids));
        // Another order may have taken the reference while we waited for the lock.
        append(evidence.orders, filtered(shop.ordersByReference({charge.reference}), [&](const Order& order) {
                   return !contains(evidence.orders, order.id, &Order::id);
               }));
        Eligibility eligibility = checkEligibility(charge.reference, &charge, evidence, traits);
        if (eligibility.outcome != RepairOutcome::Fulfilled) {
            return eligibility;
        }
        if (!std::ranges::all_of(eligibility.due,
                                 [&](const Order& order) { return contains(ids, order.id); })) {
            throw Failure(FailureKind::Busy, "The orders changed meanwhile.");
        }
        ShopWriter writer(shop, charge, json);
        for (const Order& order : eligibility.due) {
            writer.markFulfilled(order);
            if (queues) {
                Outbox(Workspace(shop.connection())).add(order, charge);
            }
        }
        writer.recordMarker();
        transaction.commit();
        return eligibility;
    });
    if (result) {
        return *result;
    }
    if (result.error().kind() != FailureKind::Busy) {
        throw Failure(result.error());
    }
    return {RepairOutcome::Busy,
            "Something else is changing the order just now. Nothing was changed; try again."};
}

} // namespace chargeonce
