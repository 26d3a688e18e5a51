#include "models/core/collections.h"
#include "models/session/session.h"
#include "models/settlements/settlement_store.h"

#include <ranges>

namespace chargeonce {
namespace {

/// Each charge with its latest payout that succeeded, else with its latest, if it has one.
constexpr auto chargesWithPayouts =
    "@charges c LEFT JOIN @settled_charges s ON s.charge_id = c.id AND s.settlement_id = "
    "(SELECT coalesce(max(CASE WHEN payout.status = 'success' THEN payout.id END), max(payout.id)) FROM "
    "@settled_charges held CROSS JOIN @settlements payout WHERE held.charge_id = c.id AND payout.id = "
    "held.settlement_id)";
constexpr auto paidAt = "coalesce(c.paid_at, c.created_at)";
constexpr auto netOfCharge = "coalesce(c.merchant_share, s.merchant_share, c.amount - coalesce(c.fees, 0))";
/// The standing of a charge that no payout carries. A partial refund leaves a charge "reversed" too, and a
/// split that gives the merchant nothing leaves nothing to wait for.
constexpr auto standingWithoutPayout =
    "CASE WHEN c.merchant_share = 0 THEN 'settled' WHEN c.status <> 'reversed' THEN 'to_settle' "
    "WHEN (SELECT sum(r.amount) FROM @refunds r WHERE r.charge_id = c.id AND r.status <> 'failed') < "
    "c.amount THEN 'to_settle' ELSE 'reversed' END";

QString paidInPeriod() {
    return fill("c.took_money = 1 AND %1 >= ? AND %1 < ?", paidAt);
}

SettlementTotal& totalOf(std::map<Currency, SettlementTotal>& totals, Currency currency) {
    if (const auto found = totals.find(currency); found != totals.end()) {
        return found->second;
    }
    const Money none{0, currency};
    return totals[currency] = {.currency = currency,
                               .settled = none,
                               .toSettle = none,
                               .reversed = none,
                               .paidOut = none,
                               .deductions = none};
}

QStringList problemsWithTotals(const Payout& payout) {
    const Settlement& settlement = payout.settlement;
    QStringList problems;
    if (payout.splitShares) {
        // Paystack does not say how its totals count others' shares and fees, so only the result is compared.
        if (payout.difference().minor != 0) {
            problems.append(
                fill("After fees, split shares and deductions %1 was due, and Paystack paid out %2.",
                     payout.net() - payout.deductions(), settlement.paidOut));
        }
        return problems;
    }
    if (payout.gross != settlement.processed) {
        problems.append(fill("Its transactions come to %1, and Paystack says that it processed %2.",
                             payout.gross, settlement.processed));
    }
    if (payout.fees != settlement.fees) {
        problems.append(
            fill("Its transactions' fees come to %1, and Paystack kept %2.", payout.fees, settlement.fees));
    }
    if (const Money due = settlement.processed - settlement.fees - settlement.deductions;
        due != settlement.paidOut) {
        problems.append(
            fill("After fees and deductions %1 was due, and Paystack paid out %2.", due, settlement.paidOut));
    }
    return problems;
}

QStringList problemsOf(const Payout& payout, std::int64_t alteredCharges) {
    QStringList problems = payout.settlement.hasTotals ? problemsWithTotals(payout) : QStringList();
    if (alteredCharges > 0) {
        problems.append(fill("It has %1 with another amount or fee than in Paystack's transaction list.",
                             counted(alteredCharges, "charge")));
    }
    return problems;
}

struct Carrier {
    Payout payout;
    std::int64_t chargesOfPeriod = 0;
    std::int64_t alteredCharges = 0;
    std::int64_t ofOtherShops = 0;
};

void addCharges(Session& session, Period period, std::map<SettlementId, Carrier>& carriers,
                std::map<Currency, SettlementTotal>& totals) {
    const Workspace workspace = session.workspace();
    const Matcher& matcher = session.matcher();
    const bool sharesAccount = !session.profile().matching.ignoredReferences.isEmpty();
    workspace.connection().query(
        workspace.sql(fill("SELECT c.currency, %1, coalesce(s.merchant_share, s.amount - s.fees), "
                           "CASE WHEN s.settlement_id IS NULL THEN %2 END, s.settlement_id, "
                           "s.amount - c.amount, s.merchant_share, c.reference FROM %3 WHERE %4",
                           netOfCharge, standingWithoutPayout, chargesWithPayouts, paidInPeriod())),
        {period.from, period.to}, [&](const Row& row) {
            const auto found =
                row.isNull(4) ? carriers.end() : carriers.find(static_cast<SettlementId>(row.integer(4)));
            if (sharesAccount && matcher.belongsToAnotherShop(Reference(row.text(7)))) {
                if (found != carriers.end()) {
                    ++found->second.ofOtherShops;
                }
                return;
            }
            SettlementTotal& total = totalOf(totals, Currency::parse(row.view(0)).value_or(Currency()));
            const Money net{row.integer(1), total.currency};

            if (found != carriers.end()) {
                Carrier& carrier = found->second;
                ++carrier.chargesOfPeriod;
                const bool isSplit = !row.isNull(6);
                const bool isSame = row.integer(2) == net.minor && (isSplit || row.integer(5) == 0) &&
                                    carrier.payout.ofPeriod.currency == net.currency;
                carrier.alteredCharges += isSame ? 0 : 1;
                carrier.payout.ofPeriod.minor += row.integer(2);
            }
            const std::string_view standing = row.isNull(3) ? "" : row.view(3);
            if (standing == "settled" ||
                (found != carriers.end() && found->second.payout.settlement.isPaid())) {
                total.settled = total.settled + net;
                ++total.settledCharges;
            } else if (standing == "reversed") {
                total.reversed = total.reversed + net;
                ++total.reversedCharges;
            } else {
                total.toSettle = total.toSettle + net;
                ++total.toSettleCharges;
            }
        });
}

/// Gives the payout's charges of the period that our copy does not have as paid.
std::vector<Reference> findUncopied(Session& session, Period period, Payout& payout) {
    const Workspace workspace = session.workspace();
    std::vector<Reference> uncopied;
    std::int64_t denied = 0;
    workspace.connection().query(
        workspace.sql("SELECT s.reference, u.reference FROM @settled_charges s LEFT JOIN @unpaid_references "
                      "u ON u.reference = s.reference "
                      "WHERE s.settlement_id = ? AND s.paid_at >= ? AND s.paid_at < ? AND NOT EXISTS (SELECT "
                      "1 FROM @charges c WHERE c.id = s.charge_id AND c.took_money = 1)"),
        {valueOf(payout.settlement.id), period.from, period.to}, [&](const Row& row) {
            if (const Reference reference(row.text(0)); !session.matcher().belongsToAnotherShop(reference)) {
                uncopied.push_back(reference);
                denied += row.isNull(1) ? 0 : 1;
            }
        });
    if (denied > 0) {
        payout.problems.append(
            fill("It has %1 that Paystack does not have as paid.", counted(denied, "charge")));
    }
    return uncopied;
}

void findPaidOutTwice(const Workspace& workspace, Payout& payout) {
    if (payout.settlement.hasFailed()) {
        return;
    }
    workspace.connection().query(
        workspace.sql("SELECT other.settlement_id, count(*), min(s.reference) FROM @settled_charges s CROSS "
                      "JOIN @settled_charges other "
                      "WHERE s.settlement_id = ? AND other.charge_id = s.charge_id AND other.settlement_id "
                      "<> s.settlement_id AND "
                      "(SELECT p.status FROM @settlements p WHERE p.id = other.settlement_id) <> 'failed' "
                      "GROUP BY 1 ORDER BY 1"),
        {valueOf(payout.settlement.id)}, [&](const Row& row) {
            payout.problems.append(fill("It shares %1, such as %2, with payout %3, and neither has failed.",
                                        counted(row.integer(1), "charge"), row.text(2), row.integer(0)));
        });
}

bool listsChargesOf(const Workspace& workspace, const Settlement& settlement, Period period) {
    return workspace.connection()
        .integer(workspace.sql("SELECT 1 FROM @settled_charges WHERE settlement_id = ? AND paid_at >= ? AND "
                               "paid_at < ? LIMIT 1"),
                 {valueOf(settlement.id), period.from, period.to})
        .has_value();
}

SettlementReview coverageOf(SettlementStore& store, Period period, Mode mode,
                            const std::vector<SettlementStore::Stored>& stored) {
    if (mode == Mode::Test && stored.empty()) {
        return {.coverage = SettlementCoverage::NoneInTestMode,
                .note = "Paystack makes no settlements in test mode, so there are none to check."};
    }
    if (const QString denial = store.denial(); !denial.isEmpty()) {
        return {.coverage = SettlementCoverage::Denied, .note = "Settlements were not checked. " + denial};
    }
    const auto copied = store.coverage();
    // Payouts are daily, so for a period that is not over, a copy from the last day will do.
    const Moment now = currentTime();
    const Moment neededTo = period.to <= now ? period.to : now - 24h;
    if (!copied || copied->from > period.from - payoutDateSlack || copied->to < neededTo ||
        contains(stored, false, &SettlementStore::Stored::hasAllCharges)) {
        return {.note = "Settlements were not checked: this period's have not been copied from Paystack."};
    }
    return {.coverage = SettlementCoverage::Checked, .copiedAt = copied->to};
}

/// Takes a row of id, reference, amount, fees, time paid, payout and net.
auto readerOf(Currency currency) {
    return [currency](const Row& row) {
        return SettledCharge{static_cast<TransactionId>(row.integer(0)),
                             Reference(row.text(1)),
                             {row.integer(2), currency},
                             {row.integer(3), currency},
                             {row.integer(6), currency},
                             row.moment(4),
                             row.isNull(5) ? std::nullopt
                                           : std::optional(static_cast<SettlementId>(row.integer(5)))};
    };
}

} // namespace

Money Payout::deductions() const {
    const bool countsShares = splitShares && settlement.deductions >= *splitShares &&
                              gross - fees - settlement.deductions == settlement.paidOut &&
                              settlement.processed - settlement.fees == gross - fees;
    return countsShares ? settlement.deductions - *splitShares : settlement.deductions;
}

Money Payout::difference() const {
    return settlement.hasTotals ? settlement.paidOut - (net() - deductions()) : Money{0, gross.currency};
}

const SettlementTotal* SettlementReview::totalIn(Currency currency) const {
    const auto found = std::ranges::find(totals, currency, &SettlementTotal::currency);
    return found == totals.end() ? nullptr : &*found;
}

SettlementReview reviewSettlements(Session& session, Period period) {
    SettlementStore store(session.workspace());
    const auto stored = store.since(period.from - payoutDateSlack);
    SettlementReview review = coverageOf(store, period, session.profile().paystack.mode, stored);
    if (review.coverage != SettlementCoverage::Checked) {
        return review;
    }
    std::map<SettlementId, Carrier> carriers;
    for (const SettlementStore::Stored& one : stored) {
        carriers[one.payout.settlement.id].payout = one.payout;
    }
    std::map<Currency, SettlementTotal> totals;
    addCharges(session, period, carriers, totals);
    for (const SettlementStore::Stored& one : stored) {
        const Settlement& settlement = one.payout.settlement;
        Carrier& carrier = carriers.at(settlement.id);
        const bool isDatedInPeriod = period.contains(settlement.settledAt);
        if (isDatedInPeriod && settlement.isPaid()) {
            SettlementTotal& total = totalOf(totals, settlement.paidOut.currency);
            total.paidOut = total.paidOut + settlement.paidOut;
            total.deductions = total.deductions + one.payout.deductions();
        }
        if (isDatedInPeriod || carrier.chargesOfPeriod > 0 ||
            listsChargesOf(session.workspace(), settlement, period)) {
            carrier.payout.problems = problemsOf(carrier.payout, carrier.alteredCharges);
            // Most payouts are the only one for each of their charges, and those need no second look.
            if (carrier.chargesOfPeriod + carrier.ofOtherShops != carrier.payout.transactions) {
                append(review.uncopied, findUncopied(session, period, carrier.payout));
                findPaidOutTwice(session.workspace(), carrier.payout);
            }
            review.payouts.push_back(std::move(carrier.payout));
        }
    }
    std::ranges::copy(totals | std::views::values, std::back_inserter(review.totals));
    return review;
}

Page<SettledCharge> listPayoutCharges(Session& session, const Settlement& settlement,
                                      const PageRequest& request) {
    const Workspace workspace = session.workspace();
    Connection::Listing listing{.columns = "charge_id, reference, amount, fees, paid_at, settlement_id, "
                                           "coalesce(merchant_share, amount - fees)",
                                .table = workspace.sql("@settled_charges"),
                                .sortKey = "paid_at",
                                .tieBreak = "charge_id"};
    listing.where("settlement_id = ?", {valueOf(settlement.id)});
    return workspace.connection().page(listing, request, readerOf(settlement.paidOut.currency));
}

Page<SettledCharge> listChargesByStanding(Session& session, Period period, Currency currency,
                                          SettlementStanding standing, const PageRequest& request) {
    const Workspace workspace = session.workspace();
    Connection::Listing listing{
        .columns = fill("c.id, c.reference, c.amount, coalesce(c.fees, 0), %1, s.settlement_id, %2", paidAt,
                        netOfCharge),
        .table =
            workspace.sql(fill("%1 LEFT JOIN @settlements p ON p.id = s.settlement_id", chargesWithPayouts)),
        .sortKey = "c.created_at",
        .tieBreak = "c.id"};
    listing.where(paidInPeriod(), {period.from, period.to});
    listing.where("c.created_at < ? AND c.currency = ?", {period.to + payoutDateSlack, currency.code()});
    listing.where(
        workspace.sql(fill("CASE WHEN p.status = 'success' THEN 'settled' WHEN p.id IS NULL THEN %1 "
                           "ELSE 'to_settle' END = ?",
                           standingWithoutPayout)),
        {codeOf(standing)});
    auto page = workspace.connection().page(listing, request, readerOf(currency));
    std::erase_if(page.rows, [&](const SettledCharge& charge) {
        return session.matcher().belongsToAnotherShop(charge.reference);
    });
    return page;
}

} // namespace chargeonce
