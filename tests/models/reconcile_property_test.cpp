#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "tests/models/reviewed_shop.h"
#include "tests/support/random_trade.h"
#include "tests/support/suite.h"

namespace chargeonce::test {
namespace {

/// Every figure that adds up over periods, by name.
std::map<QString, std::int64_t> figuresOf(const std::vector<Reconciliation>& reviews) {
    std::map<QString, std::int64_t> figures;
    for (const Reconciliation& review : reviews) {
        for (const CurrencyTotals& totals : review.totals) {
            figures[totals.currency.code()] += totals.charges;
            for (const auto& measure : namesOf(Measure{})) {
                figures[totals.currency.code() + measure.code] += totals.amountOf(measure.value).minor;
            }
        }
        for (const GroupTotal& total : review.groups) {
            // What crosses the edge between two periods matches in their union.
            const Group group = total.group == Group::Timing ? Group::Matched : total.group;
            figures[total.gross.currency.code() + codeOf(group)] += total.gross.minor;
        }
    }
    std::erase_if(figures, [](const auto& figure) { return figure.second == 0; });
    return figures;
}

/// Random trade over some twenty hours around the midnight that ends day 0.
Evidence tradeAroundMidnight(unsigned seed) {
    RandomTrade random(seed, 150);
    Evidence trade = random.all();
    const Duration shift = day + 10h - at(day);
    const Currency dollar = *Currency::parse("USD");
    for (Order& order : trade.orders) {
        *order.createdAt += shift;
        order.total->currency = random.below(12) == 0 ? dollar : order.total->currency;
    }
    for (Charge& charge : trade.charges) {
        charge.createdAt += shift;
        charge.amount.currency = random.below(12) == 0 ? dollar : charge.amount.currency;
        charge.hasInvoiceAction = random.below(15) == 0;
        if (!charge.tookMoney()) {
            continue;
        }
        charge.paidAt = charge.createdAt + (random.below(8) == 0 ? random.below(600) * 1min : 30s);
        charge.feesMinor = 100 + random.below(9000);
        if (random.below(6) == 0) {
            charge.requestedMinor = charge.amount.minor;
            charge.amount.minor += *charge.feesMinor;
        } else if (random.below(12) == 0) {
            charge.disputes = {
                {.status = "resolved", .resolution = "merchant-accepted", .createdAt = ago(1min)}};
        }
    }
    return trade;
}

/// The rules, run over everything at once, must put each charge where the review did.
void verifyAgreesWithRules(const ReviewedShop& shop, const Evidence& trade, const Reconciliation& review) {
    Session session(shop.setup);
    const auto findings = assessNow(session, trade).findings;
    const auto paid = filtered(trade.charges, [&](const Charge& charge) {
        return charge.tookMoney() && review.period.contains(charge.happenedAt());
    });
    const auto rows = rowsOf(review, {.measure = Measure::Gross});
    QVERIFY(!rows.empty());
    QCOMPARE(distinct(pluck(rows, &ReviewRow::reference)), distinct(pluck(paid, &Charge::reference)));
    QCOMPARE(rows.size(), paid.size());
    for (const ReviewRow& row : rows) {
        const auto worst = std::ranges::find_if(
            findings, [&](const Finding& finding) { return contains(finding.references, row.reference); });
        QCOMPARE(isException(row.group) ? row.note : "",
                 worst == findings.end() ? "" : worst->advice.verdict);
    }
    const auto fulfilled = filtered(trade.orders, [&](const Order& order) {
        return order.state == OrderState::Fulfilled && review.period.contains(*order.createdAt);
    });
    QCOMPARE(rowsOf(review, {.measure = Measure::FulfilledOrders}).size(), fulfilled.size());
}

} // namespace

class ReconcilePropertyTest : public QObject {
    Q_OBJECT

private slots:
    void randomTradeAddsUp_data() {
        QTest::addColumn<unsigned>("seed");
        for (unsigned seed = 1; seed <= 8; ++seed) {
            QTest::addRow("seed %u", seed) << seed;
        }
    }
    void randomTradeAddsUp() {
        QFETCH(const unsigned, seed);
        ReviewedShop shop;
        const Evidence trade = tradeAroundMidnight(seed);
        shop.put(trade);
        const std::vector reviews{shop.review(0, 0), shop.review(1, 1), shop.review(0, 1)};
        for (const Reconciliation& review : reviews) {
            verifyAddsUp(review);
            verifyAgreesWithRules(shop, trade, review);
        }
        QCOMPARE(figuresOf({reviews[0], reviews[1]}), figuresOf({reviews[2]}));
    }

    void anExportOfRandomTradeAgreesWithTheApi() {
        ReviewedShop shop;
        const Evidence trade = tradeAroundMidnight(20);
        shop.put(trade);
        const Reconciliation api = shop.review();
        for (const bool withReferences : {true, false}) {
            const Reconciliation file = shop.review(0, 0, shop.exported(trade.charges, withReferences));
            QCOMPARE(figuresOf({file}), figuresOf({api}));
            QCOMPARE(groupsIn(file), groupsIn(api));
            QCOMPARE(file.notChecked + file.notes, api.notChecked + api.notes);
        }
    }
};

CHARGEONCE_SUITE(ReconcilePropertyTest)

} // namespace chargeonce::test

#include "reconcile_property_test.moc"
