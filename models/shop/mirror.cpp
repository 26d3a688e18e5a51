#include "models/shop/mirror.h"

#include "models/core/collections.h"
#include "models/profile/profile.h"
#include "models/shop/mirror_file.h"
#include "models/shop/mirror_rows.h"

namespace chargeonce {
namespace {

/// Raise it when the mirror's tables change: old files are then copied afresh.
constexpr int layoutVersion = 3;
/// A first copy holds the write lock to its end.
constexpr Duration lockTimeout = 30min;
/// Up to this many matches are sorted; with more, walking the list from its top finds a page sooner.
constexpr int fewMatches = 5000;

QString signatureOf(const Profile& profile) {
    const OrdersMapping& orders = profile.orders;
    const WebhooksMapping& webhooks = profile.webhooks;
    QStringList parts{toText(layoutVersion),
                      profile.shopUrl.place(),
                      codeOf(orders.amountUnit.value_or(AmountUnit::Minor)),
                      orders.defaultCurrency.code(),
                      orders.storedTimezone.id(),
                      orders.fulfilled.join(','),
                      orders.open.join(','),
                      orders.cancelled.join(',')};
    for (const MappedName& mapped :
         {orders.table, orders.id, orders.reference, orders.email, orders.amount, orders.currency,
          orders.status, orders.createdAt, orders.paidAt, orders.paymentData, webhooks.table, webhooks.id,
          webhooks.eventId, webhooks.eventType, webhooks.reference, webhooks.processedAt}) {
        parts.append(mapped.name);
    }
    return parts.join('\n');
}

/// The bounds of every text that starts with `prefix`.
Values startingWith(const QString& prefix) {
    return {prefix, prefix + QString::fromUcs4(U"\U0010FFFF")};
}

/// `terms` are the alternatives of a search, each a column and a test that its index can answer.
void addSearch(Connection& connection, Connection::Listing& listing, const QStringList& terms,
               const Values& values) {
    QStringList selects;
    for (const QString& term : terms) {
        selects.append(fill("SELECT rowid FROM %1 WHERE %2", listing.table, term));
    }
    const QString matches = selects.join(" UNION ALL ");
    if (connection.integer(fill("%1 LIMIT 1 OFFSET %2", matches, fewMatches), values)) {
        listing.table += fill(" INDEXED BY %1_%2", listing.table, listing.sortKey);
        listing.where('(' + terms.join(" OR ") + ')', values);
    } else {
        listing.table += " NOT INDEXED";
        listing.where(fill("rowid IN (%1)", matches), values);
    }
}

} // namespace

Mirror::Mirror(const Profile& profile, const Cancellation& cancellation) : m_signature(signatureOf(profile)) {
    m_connection = makeConnection(
        DatabaseUrl::sqliteFile(mirrorFileOf(profile)),
        {.access = Access::Own, .cancellation = &cancellation, .lockTimeout = lockTimeout, .isCache = true});
}

std::optional<QString> Mirror::note(const QString& name) {
    return m_connection->integer("SELECT 1 FROM sqlite_master WHERE name = 'notes'")
               ? m_connection->text("SELECT value FROM notes WHERE name = ?", {name})
               : std::nullopt;
}

void Mirror::setNote(const QString& name, const QString& value) {
    m_connection->execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", {name, value});
}

bool Mirror::isBuilt() {
    return note("signature") == m_signature;
}

std::vector<Order> Mirror::ordersWhere(const char* condition, const Values& values) {
    return isBuilt()
               ? m_connection->rows(fill("SELECT %1 FROM orders WHERE %2", mirrorOrderColumns, condition),
                                    values, readMirroredOrder)
               : std::vector<Order>();
}

std::vector<Order> Mirror::ordersById(const std::vector<OrderId>& ids) {
    return ordersWhere("id IN ?", {ids});
}

std::vector<Order> Mirror::ordersByReference(const std::vector<Reference>& references) {
    return ordersWhere("reference IN ?", {references});
}

std::vector<Order> Mirror::ordersByStoredPayment(const std::vector<Reference>& references) {
    return ordersWhere("stored_payment IN ? AND stored_payment <> ''", {references});
}

std::vector<Order> Mirror::ordersByEmail(const Email& email) {
    return ordersWhere("email = ?", {email});
}

std::vector<Marker> Mirror::markersFor(const std::vector<Charge>& charges) {
    if (charges.empty() || !isBuilt()) {
        return {};
    }
    const MarkerNames names = markerNamesOf(charges);
    return m_connection->rows(
        fill("SELECT %1 FROM markers WHERE event_id IN ? OR reference IN ?", mirrorMarkerColumns),
        {names.eventIds, names.references}, readMirroredMarker);
}

Page<Order> Mirror::orders(const OrderFilter& filter, const PageRequest& request) {
    if (!isBuilt()) {
        return {};
    }
    Connection::Listing listing{mirrorOrderColumns, "orders",
                                request.sorting.by == SortBy::Amount ? "amount" : "position", "rowid"};
    if (const QString search = filter.search.trimmed(); !search.isEmpty()) {
        Values values{search};
        append(values, startingWith(search));
        append(values, startingWith(search.toLower()));
        addSearch(*m_connection, listing, {"id = ?", "reference BETWEEN ? AND ?", "email BETWEEN ? AND ?"},
                  values);
    }
    if (filter.state) {
        listing.where("state = ?", {static_cast<int>(*filter.state)});
    }
    if (filter.withReferenceOnly) {
        listing.where("reference <> ''");
    }
    return m_connection->page(listing, request, readMirroredOrder);
}

Page<Marker> Mirror::markers(const QString& search, const PageRequest& request) {
    if (!isBuilt()) {
        return {};
    }
    Connection::Listing listing{mirrorMarkerColumns, "markers", "position", "rowid"};
    if (!search.trimmed().isEmpty()) {
        Values values{search.trimmed()};
        append(values, startingWith(search.trimmed()));
        addSearch(*m_connection, listing, {"event_id = ?", "reference BETWEEN ? AND ?"}, values);
    }
    return m_connection->page(listing, request, readMirroredMarker);
}

std::int64_t Mirror::orderCount() {
    return isBuilt() ? note("orders").value_or("0").toLongLong() : 0;
}

std::int64_t Mirror::markerCount() {
    return isBuilt() ? note("markers").value_or("0").toLongLong() : 0;
}

} // namespace chargeonce
