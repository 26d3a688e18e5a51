#include "models/cases/case_loader.h"
#include "models/checks/check_run.h"
#include "models/checks/flaws.h"
#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/session/session.h"
#include "models/storage/indexes.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr Duration paystackRetryWindow = 72h;
constexpr int ordersToRead = 500;
constexpr std::size_t chargesToRead = 500;

bool isColumn(const QString& name, const OptionalColumn& column) {
    return column && name.compare(column->column.name, Qt::CaseInsensitive) == 0;
}

QString viewAdvice(const QString& table) {
    return fill("%1 is a view, which has no indexes of its own. Look at the table behind it.", table);
}

void judgeEventId(CheckRun& run) {
    CheckStep& step = run.step("unique_event_id");
    const auto& table = run.session.shop().layout().markers();
    if (!table) {
        return step.leaveUnchecked(
            "The shop has no table of processed webhooks. Name it as webhooks.table in the profile.");
    }
    const QString name = run.session.profile().webhooks.table.name;
    const auto indexes = readIndexes(run.session.shopConnection(), table->quoted);
    if (!indexes) {
        return step.leaveUnchecked(viewAdvice(name));
    }
    const ShopColumn& event = table->eventId ? *table->eventId : *table->reference;
    step.fail(flaws::eventIdNotUnique,
              fill("Nothing keeps %1.%2 unique. This would: CREATE UNIQUE INDEX one_row_per_event ON %3 (%4)",
                   name, event.column.name, table->quoted, event.quoted));
    for (const Index& index : *indexes) {
        // A column that differs between two copies of an event would let both in.
        const bool variesByRow = std::ranges::any_of(index.columns, [&](const QString& column) {
            return !isColumn(column, event) &&
                   (isColumn(column, table->key) || isColumn(column, table->processedAt));
        });
        if (!index.isUnique || variesByRow ||
            !index.columns.contains(event.column.name, Qt::CaseInsensitive)) {
            continue;
        }
        if (!index.isPartial && std::ranges::all_of(index.columns, [&](const QString& column) {
                return isColumn(column, event) || isColumn(column, table->eventType) ||
                       isColumn(column, table->reference);
            })) {
            return step.pass(fill("%1 is unique on %2.", name, index.columns.join(", ")));
        }
        step.leaveUnchecked(
            fill("The unique index %1 has a condition or further columns. It is enough only if two "
                 "copies of an event always collide in it.",
                 index.name));
    }
}

void judgeReferenceIndex(CheckRun& run) {
    CheckStep& step = run.step("indexed_reference");
    const OrdersTable& table = run.session.shop().layout().orders();
    const QString name = run.session.profile().orders.table.name;
    const auto indexes = readIndexes(run.session.shopConnection(), table.quoted);
    if (!indexes) {
        return step.leaveUnchecked(viewAdvice(name));
    }
    const auto leading = filtered(
        *indexes, [&](const Index& index) { return isColumn(index.columns.first(), table.reference); });
    if (const auto whole = std::ranges::find(leading, false, &Index::isPartial); whole != leading.end()) {
        step.pass(fill("The index %1 starts with %2.", whole->name, table.reference.column.name));
    } else if (!leading.empty()) {
        step.leaveUnchecked(fill("The index %1 has a condition, so it helps only the queries that repeat it.",
                                 leading.front().name));
    } else {
        step.fail(
            flaws::referenceNotIndexed,
            fill("No index of %1 starts with %2. This would: CREATE INDEX orders_by_reference ON %3 (%4)",
                 name, table.reference.column.name, table.quoted, table.reference.quoted));
    }
}

/// The order's id, with at most some fixed words and an attempt's number beside it.
bool isMadeFromId(const Reference& reference, const OrderId& order) {
    const QRegularExpression form(
        fill(R"(\A\D*0*%1([-_.]\d{1,3})?\z)", QRegularExpression::escape(order.text())));
    return reference.text().contains(form);
}

bool holdsTime(const Reference& reference) {
    static const QRegularExpression unixTime(R"((\A|[-_.])1[6-9]\d{8}(\d{3})?(\z|[-_.]))");
    return reference.text().contains(unixTime);
}

std::vector<Charge> newestCharges(PaystackClient& paystack) {
    ChargePage page = paystack.listCharges({});
    std::vector<Charge> charges = std::move(page.charges);
    for (int pages = 1; pages < 10 && charges.size() < chargesToRead && !page.nextCursor.isEmpty(); ++pages) {
        page = paystack.listCharges({}, page.nextCursor);
        append(charges, std::move(page.charges));
    }
    return charges;
}

/// What shows that one of the sale's attempts got a reference that it need not have had; empty if nothing
/// does.
QString repeatedAttempt(const Sale& sale, const std::vector<const Charge*>& untied) {
    const Order& order = *sale.orders.front();
    if (const auto paid = distinct(pluck(sale.paid(), &Charge::reference));
        paid.size() > 1 && sale.orders.size() == 1) {
        return fill("Order %1 was paid %2, as %3.", order.id, timesText(paid.size()),
                    toTexts(paid).join(" and "));
    }
    auto references = pluck(sale.charges, &Charge::reference);
    // An order that keeps only its last reference leaves the earlier attempts tied to nothing.
    for (const Charge* stray : untied) {
        if (!isMadeFromId(order.reference, order.id) && !stray->email.isEmpty() &&
            std::ranges::any_of(sale.charges, [&](const Charge* charge) {
                return charge->email == stray->email && charge->amount == stray->amount &&
                       abs(charge->createdAt - stray->createdAt) <= 10min;
            })) {
            references.push_back(stray->reference);
        }
    }
    references = distinct(std::move(references));
    const bool areNumbered =
        std::ranges::all_of(references, [&](const Reference& each) { return isMadeFromId(each, order.id); });
    return references.size() < 2 || areNumbered
               ? QString()
               : fill("Order %1 was tried as %2 and as %3.", order.id, references.front(), references.back());
}

void judgeReferences(CheckRun& run) {
    CheckStep& step = run.step("stable_references");
    Session& session = run.session;
    const std::vector<Order> orders = session.shop().recentOrders(ordersToRead);
    if (orders.empty()) {
        return step.leaveUnchecked("No order has a reference yet.");
    }
    const Case loaded =
        loadCase(session, OrdersFrom::Shop, {.orders = orders, .charges = newestCharges(session.paystack())});
    const Ties& ties = loaded.ties;
    for (const Sale& sale : ties.sales) {
        if (const QString seen = repeatedAttempt(sale, ties.untied); !seen.isEmpty()) {
            return step.fail(flaws::referencePerAttempt, seen);
        }
    }
    const auto others =
        filtered(orders, [](const Order& order) { return !isMadeFromId(order.reference, order.id); });
    const auto timed = filtered(others, [](const Order& order) { return holdsTime(order.reference); });
    const QString recent = counted(std::ssize(orders), "recent order");
    if (others.empty()) {
        step.pass(fill("Each reference of %1 is made from its order's id, like %2.", recent,
                       orders.front().reference));
    } else if (timed.size() * 2 > orders.size()) {
        step.fail(flaws::referencePerAttempt, fill("Of %1, %2 have the time in their reference, like %3.",
                                                   recent, timed.size(), timed.front().reference));
    } else {
        step.leaveUnchecked(
            fill("Of %1, %2 have a reference that looks random, like %3. None was tried twice, so "
                 "this does not show whether a second attempt keeps it. The checkout check does.",
                 recent, others.size(), others.front().reference));
    }
}

void judgeKeyLife(CheckRun& run) {
    CheckStep& step = run.step("key_life");
    const Profile& profile = run.session.profile();
    const KeySettings& keys = profile.keys;
    const bool isOurs =
        keys.layout == KeyLayout::Own &&
        (!profile.gateway.upstream.isEmpty() || !profile.gateway.routes.empty() || keys != KeySettings());
    if (!run.request.keyLife && !isOurs) {
        return step.leaveUnchecked(
            "The profile does not say how long the shop keeps its keys. Give the key life.");
    }
    const Duration life = run.request.keyLife.value_or(keys.ttl);
    QStringList problems;
    if (life < paystackRetryWindow) {
        problems.append(fill("Keys live for %1.", durationText(life)));
    }
    for (const RouteSettings& route : profile.gateway.routes) {
        if (!route.isExempt && !route.retryWindow && route.ttl && *route.ttl < paystackRetryWindow) {
            problems.append(fill("Keys for %1 live for %2.", route.path, durationText(*route.ttl)));
        }
    }
    const QString window = fill("Paystack retries for %1 h.", paystackRetryWindow / 1h);
    if (problems.isEmpty()) {
        step.pass(fill("Keys live for %1 h. %2", life / 1h, window));
    } else {
        step.fail(flaws::shortKeyLife, problems.join(' ') + ' ' + window);
    }
}

} // namespace

void checkSchema(CheckRun& run) {
    run.report.target = run.session.profile().shopUrl.place();
    judgeKeyLife(run);
    run.progress("Reading the shop's indexes");
    judgeEventId(run);
    judgeReferenceIndex(run);
    run.progress("Reading recent orders and charges");
    judgeReferences(run);
}

} // namespace chargeonce
