#include "models/webhooks/shop_readiness.h"

#include "models/core/isolated.h"
#include "models/shop/shop.h"

#include <QJsonDocument>

namespace chargeonce {
namespace {

QStringList namesOfColumns(std::initializer_list<OptionalColumn> columns) {
    QStringList names;
    for (const OptionalColumn& column : columns) {
        if (column && !names.contains(column->quoted)) {
            names.append(column->quoted);
        }
    }
    return names;
}

/// The database's objection to a statement that touches no row and is rolled back.
QString objectionTo(Connection& connection, const QString& statement, const Values& values = {}) {
    // PostgreSQL fires a statement's triggers even for no row. Planning it checks the same rights and types.
    const bool onlyPlans = connection.dialect() == Dialect::Postgres && !statement.startsWith(u"SELECT");
    const auto tried = attempt([&] {
        const Transaction neverCommitted(connection);
        connection.execute(onlyPlans ? "EXPLAIN " + statement : statement, values);
    });
    if (!tried && !couldBeOneItem(tried.error())) {
        throw Failure(tried.error());
    }
    return tried ? QString() : tried.error().message();
}

/// Whether PostgreSQL's planner can prove, from the CHECK constraints and the views' conditions, that no row
/// has the status.
bool rulesOut(Connection& connection, const OrdersTable& table, const Value& status) {
    // Without CHECK OPTION, a view lets a row leave it.
    if (connection.integer(
            "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relkind = 'v' AND "
            "pg_get_viewdef(oid) ~ ' WHERE ' AND coalesce(reloptions::text, '') !~ 'check_option'",
            {table.quoted})) {
        return false;
    }
    const Transaction neverCommitted(connection);
    connection.text("SELECT set_config('constraint_exclusion', 'on', true)");
    const auto plan = connection.text(
        fill("EXPLAIN (FORMAT JSON) SELECT 1 FROM %1 WHERE %2 = ?", table.quoted, table.status.quoted),
        {status});
    const QJsonDocument plans = QJsonDocument::fromJson(plan.value_or("").toUtf8());
    return plans[0]["Plan"]["One-Time Filter"].toString() == u"false";
}

QString objectionToUpdate(Connection& connection, const OrdersTable& table) {
    QStringList assignments;
    for (const QString& name :
         namesOfColumns({table.status, table.paidAt, table.updatedAt, table.paymentData})) {
        assignments.append(fill("%1 = %1", name));
    }
    const bool isPostgres = connection.dialect() == Dialect::Postgres;
    if (!isPostgres && connection.integer("SELECT 1 FROM pragma_table_list WHERE type = 'view' AND "
                                          "'\"' || replace(name, '\"', '\"\"') || '\"' = ?",
                                          {table.quoted})) {
        return "It is a view, and SQLite does not tell whether a view's trigger has changed a row.";
    }
    const QString objection =
        objectionTo(connection, fill("UPDATE %1 SET %2 WHERE 1 = 0", table.quoted, assignments.join(", ")));
    return isPostgres && objection.isEmpty()
               ? objectionTo(connection, table.selection + " WHERE 1 = 0 FOR UPDATE")
               : objection;
}

QString objectionToStatus(Connection& connection, const OrdersTable& table, const QString& status) {
    const Value stored = table.status.stored(status);
    const QString objection = objectionTo(
        connection, fill("UPDATE %1 SET %2 = ? WHERE 1 = 0", table.quoted, table.status.quoted), {stored});
    return objection.isEmpty() && connection.dialect() == Dialect::Postgres &&
                   rulesOut(connection, table, stored)
               ? "A CHECK constraint or a view's CHECK OPTION rules it out."
               : objection;
}

QString objectionToInsert(Connection& connection, const MarkersTable& table) {
    // The right to a sequence is only checked as a row is made.
    const auto sequence =
        connection.dialect() != Dialect::Postgres
            ? std::nullopt
            : connection.text(
                  "SELECT s.relname FROM pg_attrdef d JOIN pg_depend p ON p.classid = "
                  "'pg_attrdef'::regclass AND p.objid = d.oid JOIN pg_class s ON s.oid = p.refobjid "
                  "WHERE d.adrelid = to_regclass(?) AND CASE s.relkind WHEN 'S' THEN NOT "
                  "has_sequence_privilege(s.oid, 'USAGE, UPDATE') END",
                  {table.quoted});
    if (sequence) {
        return fill("The login may not use the sequence %1.", *sequence);
    }
    const QString columns =
        namesOfColumns({table.eventId, table.eventType, table.reference, table.processedAt}).join(", ");
    return objectionTo(connection,
                       fill("INSERT INTO %1 (%2) SELECT %2 FROM %1 WHERE 1 = 0 ON CONFLICT DO NOTHING",
                            table.quoted, columns));
}

} // namespace

QString whyCannotFulfill(Shop& shop) {
    const ShopLayout& layout = shop.layout();
    if (!layout.orders().amount) {
        return "Without the orders' amounts, it cannot check a payment against its order. Set orders.amount "
               "in "
               "the profile.";
    }
    if (QString hidden = shop.whyIncomplete(); !hidden.isEmpty()) {
        return hidden;
    }
    if (const QString objection = objectionToUpdate(shop.connection(), layout.orders());
        !objection.isEmpty()) {
        return fill("%1 cannot be updated. %2 Set orders.table to a table that this login may update.",
                    layout.orders().quoted, objection);
    }
    const QString fulfilled = layout.statusesOf(OrderState::Fulfilled).value(0);
    if (const QString objection = objectionToStatus(shop.connection(), layout.orders(), fulfilled);
        !objection.isEmpty()) {
        return fill("%1 does not take the status \"%2\". %3 Put a status that it takes first in "
                    "orders.fulfilled, or set orders.table to a table that takes this one.",
                    layout.orders().quoted, fulfilled, objection);
    }
    if (const auto& markers = layout.markers()) {
        if (const QString objection = objectionToInsert(shop.connection(), *markers); !objection.isEmpty()) {
            return fill(
                "%1 takes no new rows. %2 Let this login insert into it, or set webhooks.table = \"\".",
                markers->quoted, objection);
        }
    }
    return {};
}

} // namespace chargeonce
