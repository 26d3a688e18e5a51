#include "tests/models/reviewed_shop.h"

#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "tests/support/suite.h"

#include <QFile>

namespace chargeonce::test {
namespace {

std::int64_t sharesOf(const Reconciliation& review, const RowFilter& filter) {
    std::int64_t sum = 0;
    for (const ReviewRow& row : rowsOf(review, filter)) {
        sum += row.share.minor;
    }
    return sum;
}

} // namespace

QTimeZone lagos() {
    return QTimeZone("Africa/Lagos");
}

QDate dayNumber(int number) {
    return toDateTime(ago(7 * day), lagos()).date().addDays(number);
}

Duration at(Duration sinceDayZero) {
    return ago(0s) - (daysBetween(dayNumber(0), dayNumber(0), lagos()).from + sinceDayZero);
}

ReviewedShop::ReviewedShop(Dialect dialect) : DefaultShop(dialect) {
    setup.profile.timezone = lagos();
    if (dialect == Dialect::Postgres) {
        setup.profile.workspaceUrl = database.url();
    }
}

Reconciliation ReviewedShop::review(int first, int last, const QString& file) const {
    Session session(setup);
    return reconcile(session, {dayNumber(first), dayNumber(last), file});
}

Charge ReviewedShop::addSale(int id, OrderState state, ChargeSpec spec) {
    spec.age = at(id * 1h);
    spec.email = fill("buyer%1@example.com", id);
    put(makeOrder(id, fill("ref%1", id), {state, price, spec.age, spec.email}));
    return paystack.put(
        with(makeCharge(fill("ref%1", id), spec), [](Charge& each) { each.feesMinor = 7500; }));
}

QString ReviewedShop::exported(const std::vector<Charge>& charges, bool withReferences) const {
    const auto major = [](std::int64_t minor) {
        return fill("%1.%2", minor / 100, toText(100 + (minor % 100)).mid(1));
    };
    QString text =
        fill("%1Transaction ID,Transaction Date,Customer (email),Amount Paid,Paystack Fees,Currency,Status\n",
             withReferences ? "Reference," : "");
    for (const Charge& charge : charges) {
        text += fill(
            "%1%2,\"%3\",%4,%5,%6,%7,%8\n", withReferences ? charge.reference.text() + ',' : "", charge.id,
            QLocale::c().toString(toDateTime(charge.happenedAt(), lagos()), "MMM d, yyyy h:mm:ss ap"),
            charge.email, major(charge.amount.minor), major(charge.feesMinor.value_or(0)),
            charge.amount.currency.code(), charge.status);
    }
    QFile file(setup.profile.path + ".csv");
    file.open(QFile::WriteOnly);
    file.write(text.toUtf8());
    return file.fileName();
}

QString groupsIn(const Reconciliation& review) {
    return toTexts(pluck(review.groups,
                         [](const GroupTotal& total) {
                             return fill("%1 %2 %3", codeOf(total.group), total.count, total.amount.minor);
                         }))
        .join(", ");
}

QString bridgeIn(const CurrencyTotals& totals) {
    return toTexts(pluck(totals.bridge,
                         [](const BridgeStep& step) {
                             return fill("%1 %2", codeOf(step.line), step.amount.minor);
                         }))
        .join(", ");
}

std::vector<ReviewRow> rowsOf(const Reconciliation& review, const RowFilter& filter) {
    return everyRow([&](PageRequest request) {
        request.limit = 7;
        return review.rows(filter, request);
    });
}

ReviewRow rowOf(const Reconciliation& review, const QString& reference) {
    return filtered(rowsOf(review), [&](const ReviewRow& row) { return row.reference.text() == reference; })
        .at(0);
}

void verifyAddsUp(const Reconciliation& review) {
    for (const CurrencyTotals& totals : review.totals) {
        const Currency currency = totals.currency;
        QCOMPARE(totals.leftOver().minor, 0);
        std::int64_t charges = 0;
        std::int64_t gross = 0;
        for (const GroupTotal& group : review.groups) {
            if (group.amount.currency == currency) {
                charges += group.charges;
                gross += group.gross.minor;
                QCOMPARE(sharesOf(review, {.currency = currency, .group = group.group}), group.amount.minor);
            }
        }
        QCOMPARE(charges, totals.charges);
        QCOMPARE(gross, totals.gross.minor);
        for (const auto& measure : namesOf(Measure{})) {
            QCOMPARE(sharesOf(review, {.currency = currency, .measure = measure.value}),
                     totals.amountOf(measure.value).minor);
        }
        for (const BridgeStep& step : totals.bridge) {
            QCOMPARE(sharesOf(review, {.currency = currency, .line = step.line}), step.amount.minor);
        }
    }
    for (const DayTotal& total : review.days) {
        QCOMPARE(
            sharesOf(review, {.currency = total.gross.currency, .measure = Measure::Gross, .day = total.day}),
            total.gross.minor);
    }
}

} // namespace chargeonce::test
