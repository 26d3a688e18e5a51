#include "models/connect/status_survey.h"

#include "models/shop/hidden_rows.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr std::size_t maxStatuses = 50;

constexpr auto stateLists = std::to_array<std::pair<OrderState, QStringList OrdersMapping::*>>(
    {{OrderState::Fulfilled, &OrdersMapping::fulfilled},
     {OrderState::Open, &OrdersMapping::open},
     {OrderState::Cancelled, &OrdersMapping::cancelled}});

/// The fulfilled words run from what a payment handler writes to what a warehouse does later.
const OrdersMapping& usualWords() {
    static const OrdersMapping words{
        .fulfilled = {"true", "paid", "successful", "success", "succeeded", "paymentreceived", "wcprocessing",
                      "verified", "captured", "confirmed", "fulfilled", "completed", "complete",
                      "wccompleted", "dispatched", "shipped", "delivered"},
        .open = {"false", "pending", "unpaid", "notpaid", "new", "open", "created", "initiated",
                 "initialized", "initialised", "awaitingpayment", "pendingpayment", "paymentpending",
                 "wcpending", "wconhold"},
        .cancelled = {"cancelled", "canceled", "failed", "paymentfailed", "declined", "refunded", "reversed",
                      "abandoned", "expired", "void", "voided", "wccancelled", "wcfailed", "wcrefunded"}};
    return words;
}

QString plainWord(const QString& status, const Column& column) {
    static const QRegularExpression flagName("^(is_?)?(paid|verified)$",
                                             QRegularExpression::CaseInsensitiveOption);
    if (column.name.contains(flagName) && (status == u"1" || status == u"0")) {
        return status == u"1" ? "true" : "false";
    }
    return status.toLower().remove('_').remove('-').remove(' ');
}

OrderState stateIn(const OrdersMapping& mapping, const QString& status) {
    for (const auto& [state, list] : stateLists) {
        if ((mapping.*list).contains(status)) {
            return state;
        }
    }
    return OrderState::Unknown;
}

/// A young shop has not used every status yet, but an enum or a boolean says which there will be.
QStringList declaredStatuses(Connection& connection, const OrdersTable& orders) {
    const Column& column = orders.status.column;
    if (column.type == ColumnType::Boolean) {
        return {"true", "false"};
    }
    QStringList labels;
    if (connection.dialect() == Dialect::Postgres) {
        connection.query("SELECT e.enumlabel FROM pg_enum e JOIN pg_attribute a ON a.atttypid = e.enumtypid "
                         "WHERE a.attrelid = to_regclass(?) AND a.attname = ?",
                         {orders.quoted, column.name}, [&](const Row& row) { labels.append(row.text(0)); });
    } else if (column.declaredType.startsWith(u"enum(")) {
        static const QRegularExpression label("'((?:[^']|'')*)'");
        for (const auto& match : label.globalMatch(column.declaredType)) {
            labels.append(match.captured(1).replace("''", "'"));
        }
    }
    return labels;
}

} // namespace

std::vector<StatusUse> surveyStatuses(Connection& connection, const Profile& profile) {
    const ShopLayout layout(connection, profile);
    const OrdersTable& orders = layout.orders();
    std::map<QString, std::int64_t> counts;
    // Ordered by the key, which has an index; counting every row would read the whole table.
    connection.query(fill("%1 ORDER BY %2.%3 DESC LIMIT %4", orders.selection, orders.quoted,
                          connection.quoted(orders.key.column.name), statusSampleSize),
                     {}, [&](const Row& row) { ++counts[layout.readOrder(row).status]; });
    if (const QStringList hidden =
            counts.empty() ? whyRowsMayBeHidden(connection, orders.quoted) : QStringList();
        !hidden.isEmpty()) {
        throw Failure(FailureKind::Invalid,
                      fill("This login sees no orders. %1 If the shop has none, place a test order first.",
                           hidden.join(' ')));
    }
    if (counts.size() > maxStatuses) {
        throw Failure(
            FailureKind::Invalid,
            fill("The column %1 holds more than %2 different values, so it is not a status. Choose the "
                 "column that says whether an order is paid.",
                 orders.status.column.name, maxStatuses));
    }
    for (const QString& status : declaredStatuses(connection, orders)) {
        counts.try_emplace(status, 0);
    }
    // A tinyint(1) that holds a 2 holds codes, and its 1 need not mean paid.
    const bool holdsCodes = orders.status.column.type == ColumnType::Boolean && counts.contains("2");
    const auto wordOf = [&](const QString& status) {
        return holdsCodes ? QString() : plainWord(status, orders.status.column);
    };
    std::vector<StatusUse> statuses;
    statuses.reserve(counts.size());
    for (const auto& [status, count] : counts) {
        statuses.push_back({status, count, stateIn(usualWords(), wordOf(status))});
    }
    std::ranges::stable_sort(statuses, {}, [&](const StatusUse& use) {
        return std::tuple(use.state != OrderState::Fulfilled, use.state, use.orders == 0,
                          usualWords().fulfilled.indexOf(wordOf(use.status)), -use.orders);
    });
    return statuses;
}

std::vector<StatusUse> statusesAsMapped(const std::vector<StatusUse>& surveyed,
                                        const OrdersMapping& mapping) {
    std::vector<StatusUse> statuses;
    for (const auto& [state, list] : stateLists) {
        for (const QString& status : mapping.*list) {
            const auto seen = std::ranges::find(surveyed, status, &StatusUse::status);
            statuses.push_back({status, seen == surveyed.end() ? 0 : seen->orders, state});
        }
    }
    for (const StatusUse& use : surveyed) {
        if (stateIn(mapping, use.status) == OrderState::Unknown) {
            statuses.push_back({use.status, use.orders, OrderState::Unknown});
        }
    }
    return statuses;
}

OrdersMapping withStatuses(OrdersMapping mapping, const std::vector<StatusUse>& statuses) {
    for (const auto& [state, list] : stateLists) {
        (mapping.*list).clear();
        for (const StatusUse& use : statuses) {
            if (use.state == state) {
                (mapping.*list).append(use.status);
            }
        }
    }
    return mapping;
}

} // namespace chargeonce
