#include "models/connect/mapping_proposal.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int maxTablesDescribed = 60;

QString plainName(const QString& name) {
    return name.toLower().remove('_').remove(' ').remove('"');
}

QStringList names(const char* spaced) {
    return toText(spaced).split(' ');
}

bool canPlay(const Column& column, const QString& key) {
    if (key == u"amount" || key.endsWith(u"_at")) {
        return column.type != ColumnType::Boolean && column.type != ColumnType::Uuid;
    }
    if (key == u"status") { // A timestamp called `paid` is no status.
        return column.type != ColumnType::Timestamp && column.type != ColumnType::ZonedTimestamp;
    }
    return true;
}

template <class Mapping>
Mapping withColumns(Mapping mapping, const QString& name, const Table& table,
                    const std::vector<ColumnRole<Mapping>>& roles) {
    mapping.table = {name, true};
    for (const auto& role : roles) {
        MappedName& mapped = mapping.*role.member = {{}, true};
        qsizetype bestRank = role.usualNames.size();
        for (const Column& column : table.columns) {
            const qsizetype rank = role.usualNames.indexOf(plainName(column.name));
            if (rank >= 0 && rank < bestRank && canPlay(column, role.key)) {
                bestRank = rank;
                mapped.name = column.name;
            }
        }
    }
    return mapping;
}

bool isNamedLikeMarkers(const QString& name) {
    static const QRegularExpression words("webhook|(paystack|payment|processed)events?$");
    return plainName(name.section('.', -1)).contains(words);
}

int orderNameScore(const QString& name) {
    static const QRegularExpression orders("orders?$");
    static const QRegularExpression payments("(payment|transaction|purchase|invoice|booking|donation)s?$");
    const QString plain = plainName(name);
    return plain.contains(orders) ? 3 : (plain.contains(payments) ? 2 : 0);
}

/// Zero for a table that cannot be the orders.
int ordersScore(const QString& name, const Table& table) {
    const OrdersMapping found = withProposedColumns(OrdersMapping(), name, table);
    if (isNamedLikeMarkers(name) || found.reference.name.isEmpty() || found.status.name.isEmpty()) {
        return 0;
    }
    // A bare `reference` on orders is often the shop's own order number, while one that names Paystack is
    // not.
    static const QRegularExpression telling("paystack|payment|gateway|trans|trx|txn");
    const auto worth = [](const MappedName& column, int points) {
        return column.name.isEmpty() ? 0 : points;
    };
    return 1 + orderNameScore(name) + (plainName(found.reference.name).contains(telling) ? 4 : 0) +
           worth(found.amount, 3) + worth(found.id, 2) + worth(found.email, 1);
}

int markersScore(const QString& name, const Table& table) {
    if (!isNamedLikeMarkers(name)) {
        return 0;
    }
    const WebhooksMapping found = withProposedColumns(WebhooksMapping(), name, table);
    const int links = (found.eventId.name.isEmpty() ? 0 : 1) + (found.reference.name.isEmpty() ? 0 : 1);
    static const QRegularExpression telling("paystack|processed");
    return links * (plainName(name).contains(telling) ? 3 : 1);
}

} // namespace

const std::vector<ColumnRole<OrdersMapping>>& orderRoles() {
    static const std::vector<ColumnRole<OrdersMapping>> roles{
        {"id", "Order id", &OrdersMapping::id, true, names("id orderid paymentid uuid ordernumber")},
        {"reference", "Paystack reference", &OrdersMapping::reference, true,
         names(
             "paystackreference paystackref paymentreference paymentref transactionreference transactionref "
             "gatewayreference providerreference trxref txnref txref reference ref")},
        {"status", "Status", &OrdersMapping::status, true,
         names("paymentstatus status orderstatus state verified isverified paid ispaid")},
        {"amount", "Amount", &OrdersMapping::amount, false,
         names("amountkobo amountinkobo totalkobo amountminor totalminor amountcents totalcents grandtotal "
               "totalamount ordertotal total amount totalprice price")},
        {"currency", "Currency", &OrdersMapping::currency, false, names("currency currencycode")},
        {"email", "Customer e-mail", &OrdersMapping::email, false,
         names("customeremail email billingemail buyeremail payeremail useremail emailaddress")},
        {"created_at", "Created at", &OrdersMapping::createdAt, false,
         names("createdat datecreatedgmt datecreated created createdon insertedat orderdate")},
        {"updated_at", "Updated at", &OrdersMapping::updatedAt, false,
         names("updatedat dateupdatedgmt dateupdated updated updatedon modifiedat datemodified modified")},
        {"paid_at", "Paid at", &OrdersMapping::paidAt, false, names("paidat datepaid paidon paymentdate")},
        // Repairs write to this one, so only a name that leaves no doubt is proposed.
        {"payment_data", "Payment data", &OrdersMapping::paymentData, false,
         names("paymentdata paystackdata paystackresponse")},
    };
    return roles;
}

const std::vector<ColumnRole<WebhooksMapping>>& markerRoles() {
    static const std::vector<ColumnRole<WebhooksMapping>> roles{
        {"id", "Row id", &WebhooksMapping::id, false, names("id uuid")},
        {"event_id", "Event id", &WebhooksMapping::eventId, false,
         names("eventid paystackeventid providereventid paystackid externalid transactionid")},
        {"event_type", "Event type", &WebhooksMapping::eventType, false,
         names("eventtype event eventname type")},
        {"reference", "Paystack reference", &WebhooksMapping::reference, false,
         names("paystackreference paymentreference transactionreference reference ref")},
        {"processed_at", "Processed at", &WebhooksMapping::processedAt, false,
         names("processedat receivedat createdat datecreated")},
    };
    return roles;
}

OrdersMapping withProposedColumns(OrdersMapping mapping, const QString& name, const Table& table) {
    return withColumns(std::move(mapping), name, table, orderRoles());
}

WebhooksMapping withProposedColumns(WebhooksMapping mapping, const QString& name, const Table& table) {
    return withColumns(std::move(mapping), name, table, markerRoles());
}

TableProposal proposeTables(Connection& connection, QStringList tables) {
    // Among equals, `orders` comes before `archived_orders` and `backup.orders`.
    std::ranges::stable_sort(tables, {}, [](const QString& name) {
        return std::pair(isNamedLikeMarkers(name) ? -4 : -orderNameScore(name), name.size());
    });
    TableProposal proposal;
    int bestOrders = 0;
    int bestMarkers = 0;
    for (const QString& name : tables.mid(0, maxTablesDescribed)) {
        // A view that no longer compiles must not hide the other tables.
        const auto table = attempt([&] { return describeTable(connection, name); });
        if (!table && table.error().kind() != FailureKind::Invalid) {
            throw Failure(table.error());
        }
        if (!table || !*table) {
            continue;
        }
        if (const int score = ordersScore(name, **table); score > bestOrders) {
            bestOrders = score;
            proposal.orders = name;
        }
        if (const int score = markersScore(name, **table); score > bestMarkers) {
            bestMarkers = score;
            proposal.markers = name;
        }
    }
    return proposal;
}

} // namespace chargeonce
