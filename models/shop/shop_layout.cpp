#include "models/shop/shop_layout.h"

#include "models/core/collections.h"
#include "models/shop/float_amount.h"
#include "models/shop/mysql_text.h"
#include "models/shop/payment_data.h"

#include <QUuid>

namespace chargeonce {
namespace {

/// Finds a table's columns, and words the failure when one is missing.
class Resolver {
public:
    Resolver(Connection& connection, Table table, QString section, QString tableName)
        : m_connection(connection), m_table(std::move(table)), m_section(std::move(section)),
          m_tableName(std::move(tableName)) {}

    const Table& table() const { return m_table; }

    ShopColumn required(const char* key, const MappedName& mapped) const {
        const Column* column = m_table.column(mapped.name);
        if (column == nullptr) {
            throw Failure(
                FailureKind::Invalid,
                fill("The table \"%1\" has no column \"%2\". Set %3.%4 in the profile to one of: %5.",
                     m_tableName, mapped.name, m_section, key,
                     toTexts(pluck(m_table.columns, &Column::name)).join(", ")));
        }
        ShopColumn found{*column, m_connection.quoted(column->name), m_connection.dialect()};
        if (isMadeOfLiterals(found)) {
            found.quoted = asUnicode(found);
        }
        return found;
    }

    OptionalColumn optional(const char* key, const MappedName& mapped) const {
        const bool isAbsent =
            mapped.name.isEmpty() || (!mapped.isExplicit && m_table.column(mapped.name) == nullptr);
        return isAbsent ? std::nullopt : std::optional(required(key, mapped));
    }

    /// `changeSigns` stand in for `largeCell` when rows are compared.
    void select(ShopTable& table, const std::vector<OptionalColumn>& columns,
                const QStringList& changeSigns = {}, const OptionalColumn& largeCell = {}) const {
        const auto readable = [](const OptionalColumn& column) {
            return column ? column->readable() : "NULL";
        };
        const QStringList compared = toTexts(pluck(columns, readable)) + changeSigns;
        table.comparedCells = compared.join(", ");
        table.comparedCount = static_cast<int>(compared.size());
        table.cells = table.comparedCells + (largeCell ? ", " + largeCell->quoted : "");
        table.selection = fill("SELECT %1 FROM %2", table.cells, m_table.quotedName);
    }

private:
    /// Text such as a CASE in a view keeps the collation of whoever made the view, and MySQL refuses to
    /// compare it with ours.
    bool isMadeOfLiterals(const ShopColumn& column) const {
        constexpr int ofALiteral = 4;
        return column.dialect == Dialect::MySql && column.column.type == ColumnType::Text &&
               m_connection.integer(fill("SELECT COERCIBILITY(MIN(%1)) FROM %2 WHERE FALSE", column.quoted,
                                         m_table.quotedName)) == ofALiteral;
    }

    Connection& m_connection;
    Table m_table;
    QString m_section;
    QString m_tableName;
};

/// MySQL keeps a TIMESTAMP as an instant, and prints it in the server's zone. A shop that writes its own
/// zone's time into one names that zone in the profile, and gets back what it wrote.
void markInstants(Table& table, const QTimeZone& storedTimezone) {
    for (Column& column : table.columns) {
        if (column.declaredType.startsWith(u"timestamp") && storedTimezone.id() == "UTC") {
            column.type = ColumnType::ZonedTimestamp;
        }
    }
}

Resolver resolverFor(Connection& connection, const char* section, const QString& name,
                     const QTimeZone& storedTimezone) {
    if (auto table = describeTable(connection, name)) {
        if (connection.dialect() == Dialect::MySql) {
            markInstants(*table, storedTimezone);
        }
        return {connection, std::move(*table), section, name};
    }
    const QStringList tables = listTables(connection).mid(0, 30);
    throw Failure(
        FailureKind::Invalid,
        fill("There is no table or view \"%1\" in %2, or this login may not read it. Set %3.table in the "
             "profile%4.",
             name, connection.url().place(), section,
             tables.isEmpty() ? ", and grant SELECT on it" : " to one of: " + tables.join(", ")));
}

/// What shows that `payment_data` has changed, without its kilobytes being unpacked or sent.
QStringList paymentChangeSigns(const OrdersTable& orders) {
    if (!orders.paymentData) {
        return {};
    }
    const ShopColumn& data = *orders.paymentData;
    if (data.dialect == Dialect::Sqlite) {
        return {data.quoted};
    }
    if (data.dialect == Dialect::MySql && data.column.type != ColumnType::Json) {
        return {fill("CRC32(%1)", data.quoted)};
    }
    // Another payment's data may have the same size. Naming the cell keeps ORDER BY on the column itself.
    return {
        fill(data.dialect == Dialect::MySql ? "JSON_STORAGE_SIZE(%1)" : "pg_column_size(%1)", data.quoted),
        orders.updatedAt ? orders.updatedAt->quoted + " AS payment_changed_at" : "NULL"};
}

OrdersTable resolveOrders(Connection& connection, const OrdersMapping& mapping) {
    const Resolver resolver = resolverFor(connection, "orders", mapping.table.name, mapping.storedTimezone);
    OrdersTable orders;
    orders.quoted = resolver.table().quotedName;
    orders.key = resolver.required("id", mapping.id);
    orders.reference = resolver.required("reference", mapping.reference);
    orders.status = resolver.required("status", mapping.status);
    orders.email = resolver.optional("email", mapping.email);
    orders.amount = resolver.optional("amount", mapping.amount);
    orders.currency = resolver.optional("currency", mapping.currency);
    orders.createdAt = resolver.optional("created_at", mapping.createdAt);
    orders.updatedAt = resolver.optional("updated_at", mapping.updatedAt);
    orders.paidAt = resolver.optional("paid_at", mapping.paidAt);
    orders.paymentData = resolver.optional("payment_data", mapping.paymentData);
    resolver.select(orders,
                    {orders.key, orders.reference, orders.status, orders.email, orders.amount,
                     orders.currency, orders.createdAt, orders.paidAt},
                    paymentChangeSigns(orders), orders.paymentData);
    orders.changedAt = orders.updatedAt || orders.key.column.type == ColumnType::Integer ? orders.updatedAt
                                                                                         : orders.createdAt;
    return orders;
}

std::optional<MarkersTable> resolveMarkers(Connection& connection, const WebhooksMapping& mapping,
                                           const QTimeZone& storedTimezone) {
    if (mapping.table.name.isEmpty() ||
        (!mapping.table.isExplicit && !describeTable(connection, mapping.table.name))) {
        return std::nullopt;
    }
    const Resolver resolver = resolverFor(connection, "webhooks", mapping.table.name, storedTimezone);
    MarkersTable markers;
    markers.quoted = resolver.table().quotedName;
    markers.eventId = resolver.optional("event_id", mapping.eventId);
    markers.eventType = resolver.optional("event_type", mapping.eventType);
    markers.reference = resolver.optional("reference", mapping.reference);
    markers.processedAt = resolver.optional("processed_at", mapping.processedAt);
    const OptionalColumn& naming = markers.eventId ? markers.eventId : markers.reference;
    if (!naming && !mapping.table.isExplicit) {
        return std::nullopt;
    }
    const ShopColumn fallbackKey = naming ? *naming : resolver.required("event_id", mapping.eventId);
    markers.key = resolver.optional("id", mapping.id).value_or(fallbackKey);
    const std::vector<OptionalColumn> mapped{markers.eventId, markers.eventType, markers.reference,
                                             markers.processedAt};
    resolver.select(markers, {markers.key, mapped[0], mapped[1], mapped[2], mapped[3]});
    markers.changedAt = markers.key.column.type == ColumnType::Integer ? std::nullopt : markers.processedAt;
    const auto mappedNames =
        pluck(mapped, [](const OptionalColumn& column) { return column ? column->column.name : QString(); });
    markers.unmappedRequired = filtered(resolver.table().columns, [&](const Column& column) {
        return column.needsValue && !contains(mappedNames, column.name);
    });
    return markers;
}

bool isAscii(const QString& text) {
    return std::ranges::all_of(text, [](QChar character) { return character.unicode() < 0x80; });
}

/// PostgreSQL refuses a whole list for one number that the column's type cannot hold.
std::int64_t largestIn(const ShopColumn& column) {
    const QString& type = column.column.declaredType;
    if (column.dialect != Dialect::Postgres || type == u"bigint" || type == u"int8") {
        return INT64_MAX;
    }
    return type == u"smallint" || type == u"int2" ? INT16_MAX : INT32_MAX;
}

} // namespace

QString ShopColumn::readable() const {
    if (dialect == Dialect::MySql && column.type == ColumnType::Boolean) {
        return quoted + " + 0";
    }
    if (dialect == Dialect::MySql && column.type == ColumnType::ZonedTimestamp) {
        return fill("TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF(UNIX_TIMESTAMP(%1), 0) SECOND",
                    quoted);
    }
    // A FLOAT is printed with six digits, and has more.
    if (dialect == Dialect::MySql && isSinglePrecision(column, dialect)) {
        return quoted + " + 0E0";
    }
    if (dialect == Dialect::Postgres && column.declaredType == u"money") {
        return quoted + "::numeric";
    }
    // Naming the cast keeps ORDER BY on the column itself; the cast drops the padding of char(n).
    const bool isPadded = column.declaredType.startsWith("character(") || column.declaredType == u"bpchar";
    return dialect == Dialect::Postgres && isPadded ? quoted + "::text AS unpadded" : quoted;
}

std::pair<QString, Value> ShopColumn::isOneOf(const QStringList& wanted) const {
    const bool isPostgres = dialect == Dialect::Postgres;
    if (column.type == ColumnType::Integer || (column.type == ColumnType::Boolean && !isPostgres)) {
        Value::Integers numbers;
        for (const QString& text : wanted) {
            const Value value = stored(text);
            const auto* number = std::get_if<std::int64_t>(&value.content());
            if (number != nullptr && *number <= largestIn(*this) && *number >= -largestIn(*this)) {
                numbers.push_back(*number);
            }
        }
        return {quoted + " IN ?", numbers};
    }
    QStringList texts = wanted;
    texts.removeIf([&](const QString& text) {
        return text.contains(QChar::Null) || (isPostgres && column.type == ColumnType::Uuid &&
                                              QUuid::fromString(text).toString(QUuid::WithoutBraces) != text);
    });
    const bool needsUnicode = dialect == Dialect::MySql && !std::ranges::all_of(texts, isAscii);
    return {(needsUnicode ? asUnicode(*this) : comparable()) + " IN ?", texts};
}

QString ShopColumn::comparable() const {
    const bool comparesAsItIs = dialect == Dialect::MySql || column.type == ColumnType::Integer ||
                                column.type == ColumnType::Text || column.type == ColumnType::Uuid;
    return comparesAsItIs ? quoted : fill("CAST(%1 AS TEXT)", quoted);
}

Value ShopColumn::stored(const QString& text) const {
    if (column.type == ColumnType::Boolean && dialect != Dialect::Postgres &&
        (text == u"true" || text == u"false")) {
        return text == u"true";
    }
    const bool mayBeNumber = column.type == ColumnType::Integer || column.type == ColumnType::Boolean;
    return mayBeNumber && toText(text.toLongLong()) == text ? Value(text.toLongLong()) : Value(text);
}

ShopLayout::ShopLayout(Connection& connection, const Profile& profile)
    : m_mapping(profile.orders), m_orders(resolveOrders(connection, profile.orders)),
      m_markers(resolveMarkers(connection, profile.webhooks, profile.orders.storedTimezone)) {
    for (const OrderState state : {OrderState::Cancelled, OrderState::Open, OrderState::Fulfilled}) {
        for (const QString& status : statusesOf(state)) {
            m_states.insert(status, state);
        }
    }
}

const QStringList& ShopLayout::statusesOf(OrderState state) const {
    static const QStringList none;
    switch (state) {
    case OrderState::Open:
        return m_mapping.open;
    case OrderState::Fulfilled:
        return m_mapping.fulfilled;
    case OrderState::Cancelled:
        return m_mapping.cancelled;
    case OrderState::Unknown:
        break;
    }
    return none;
}

Order ShopLayout::readOrder(const Row& row) const {
    Order order{.id = OrderId(row.text(0)),
                .reference = Reference(row.text(1)),
                .email = normalEmail(row.text(3)),
                .status = row.text(2),
                .createdAt = parseMoment(row.view(6), m_mapping.storedTimezone),
                .paidAt = parseMoment(row.view(7), m_mapping.storedTimezone)};
    // A tinyint(1) may hold codes rather than a flag; the profile's own spelling then wins.
    if (m_orders.status.column.type == ColumnType::Boolean && !m_states.contains(order.status)) {
        static const QHash<QString, QString> flags{
            {"1", "true"}, {"t", "true"}, {"0", "false"}, {"f", "false"}};
        order.status = flags.value(order.status, order.status);
    }
    if (m_orders.paymentData) {
        order.storedPayment = referenceInPaymentData(row.blob(m_orders.comparedCount));
    }
    order.state = m_states.value(order.status, OrderState::Unknown);
    const auto decimal = m_orders.amount
                             ? decimalOfFloat(row.view(4), m_orders.amount->column, m_orders.amount->dialect)
                             : std::nullopt;
    const auto minor =
        parseMinorUnits(decimal ? *decimal : row.view(4), m_mapping.amountUnit.value_or(AmountUnit::Minor));
    const auto currency = row.view(5).empty() ? m_mapping.defaultCurrency : Currency::parse(row.view(5));
    if (minor >= 0 && currency) {
        order.total = Money{*minor, *currency};
    }
    return order;
}

Marker ShopLayout::readMarker(const Row& row) const {
    return {.id = row.text(0),
            .eventId = row.text(1),
            .eventType = row.text(2),
            .reference = Reference(row.text(3)),
            .processedAt = parseMoment(row.view(4), m_mapping.storedTimezone)};
}

QStringList ShopLayout::gaps() const {
    if (m_orders.amount) {
        return {};
    }
    return {"Duplicate charges, wrong amounts, reused payments and paid orders left open: the orders have "
            "no amount column. Set orders.amount in the profile."};
}

QStringList ShopLayout::notes() const {
    QStringList spots;
    if (!m_orders.email) {
        spots.append(
            "Whose order a charge is: the orders have no e-mail column, so a charge that only names an "
            "order is tied to it by amount. Set orders.email in the profile.");
    }
    if (!m_markers) {
        spots.append("Whether webhooks were recorded: the shop has no table of processed webhooks. Set "
                     "webhooks.table in the profile.");
    }
    return spots;
}

} // namespace chargeonce
