#include "models/webhooks/shop_readiness.h"

#include "models/core/isolated.h"
#include "models/shop/shop.h"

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

/// The database's objection to statements that touch no row and are rolled back.
QString objectionTo(Connection& connection, const QStringList& statements) {
    const auto tried = attempt([&] {
        const Transaction neverCommitted(connection);
        for (const QString& statement : statements) {
            connection.execute(statement);
        }
    });
    if (!tried && !couldBeOneItem(tried.error())) {
        throw Failure(tried.error());
    }
    return tried ? QString() : tried.error().message();
}

QString objectionToUpdate(Connection& connection, const OrdersTable& table) {
    QStringList assignments;
    for (const QString& name :
         namesOfColumns({table.status, table.paidAt, table.updatedAt, table.paymentData})) {
        assignments.append(fill("%1 = %1", name));
    }
    QStringList statements{fill("UPDATE %1 SET %2 WHERE 1 = 0", table.quoted, assignments.join(", "))};
    if (connection.dialect() == Dialect::Postgres) {
        statements.append(table.selection + " WHERE 1 = 0 FOR UPDATE");
    } else if (connection.integer("SELECT 1 FROM pragma_table_list WHERE type = 'view' AND "
                                  "'\"' || replace(name, '\"', '\"\"') || '\"' = ?",
                                  {table.quoted})) {
        return "It is a view, and SQLite does not tell whether a view's trigger has changed a row.";
    }
    return objectionTo(connection, statements);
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
                       {fill("INSERT INTO %1 (%2) SELECT %2 FROM %1 WHERE 1 = 0 ON CONFLICT DO NOTHING",
                             table.quoted, columns)});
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
