#include "models/files/review_summary.h"

#include "models/core/collections.h"
#include "models/reconcile/reconciliation.h"

#include <span>

namespace chargeonce {
namespace {

struct Figures {
    FileValue count;
    FileValue amount;
};

SummaryLine lineOf(const Reconciliation& review, const QString& label,
                   const std::function<Figures(const CurrencyTotals&)>& figuresOf, bool isTotal = false) {
    SummaryLine line{{label}, isTotal};
    for (const CurrencyTotals& totals : review.totals) {
        const Figures figures = figuresOf(totals);
        line.cells.insert(line.cells.end(), {figures.count, figures.amount});
    }
    return line;
}

void addUnlessBlank(SummarySection& section, SummaryLine line) {
    if (std::ranges::any_of(std::span(line.cells).subspan(1),
                            [](const FileValue& value) { return value != FileValue(); })) {
        section.lines.push_back(std::move(line));
    }
}

SummaryLine grossLine(const Reconciliation& review, bool isTotal) {
    return lineOf(
        review, labelOf(Measure::Gross),
        [](const CurrencyTotals& totals) { return Figures{totals.charges, totals.gross}; }, isTotal);
}

SummarySection moneySection(const Reconciliation& review) {
    SummarySection section{"Gross to net", {grossLine(review, false)}};
    const auto fullest =
        std::ranges::max(pluck(review.totals, &CurrencyTotals::deductions), {}, std::ranges::size);
    for (const Measure measure : fullest) {
        section.lines.push_back(lineOf(review, "Less " + labelOf(measure).toLower(), [&](const auto& totals) {
            const Money amount = totals.amountOf(measure);
            return Figures{{},
                           review.isUnlisted(amount) ? FileValue("Not checked")
                                                     : Money{-amount.minor, amount.currency}};
        }));
    }
    section.lines.push_back(lineOf(
        review, labelOf(Measure::Net), [](const auto& totals) { return Figures{{}, totals.net}; }, true));
    return section;
}

SummarySection settlementSection(const Reconciliation& review) {
    const SettlementReview& settlements = review.settlements;
    SummarySection section{"Settlement"};
    if (settlements.coverage != SettlementCoverage::Checked) {
        section.sentences.append(settlements.note.isEmpty() ? labelOf(settlements.coverage) + u'.'
                                                            : settlements.note);
        return section;
    }
    const auto add = [&](SettlementStanding standing, std::int64_t SettlementTotal::* count,
                         Money SettlementTotal::* amount) {
        addUnlessBlank(section, lineOf(review, labelOf(standing), [&](const CurrencyTotals& totals) {
                           const SettlementTotal* total = settlements.totalIn(totals.currency);
                           const bool isIdle =
                               total == nullptr ||
                               (standing == SettlementStanding::Reversed && total->*count == 0);
                           return isIdle ? Figures() : Figures{total->*count, total->*amount};
                       }));
    };
    add(SettlementStanding::Settled, &SettlementTotal::settledCharges, &SettlementTotal::settled);
    add(SettlementStanding::ToSettle, &SettlementTotal::toSettleCharges, &SettlementTotal::toSettle);
    add(SettlementStanding::Reversed, &SettlementTotal::reversedCharges, &SettlementTotal::reversed);
    const auto payouts = std::ssize(settlements.payouts);
    const std::int64_t faulty = review.wrongPayoutCount();
    section.sentences.append(fill("After fees and any split shares, and before the refunds that Paystack "
                                  "takes from later payouts. %1 checked, %2 with "
                                  "a problem.",
                                  counted(payouts, "payout"), faulty == 0 ? "none" : toText(faulty)));
    return section;
}

SummarySection bridgeSection(const Reconciliation& review) {
    SummarySection section{"From fulfilled orders to gross charges"};
    section.lines.push_back(
        lineOf(review, labelOf(Measure::FulfilledOrders), [](const CurrencyTotals& totals) {
            return Figures{totals.fulfilledOrders, totals.fulfilled};
        }));
    for (const auto& name : namesOf(BridgeLine{})) {
        addUnlessBlank(section, lineOf(review, name.label, [&](const CurrencyTotals& totals) {
                           const auto step = std::ranges::find(totals.bridge, name.value, &BridgeStep::line);
                           return step == totals.bridge.end() ? Figures()
                                                              : Figures{step->count, step->amount};
                       }));
    }
    section.lines.push_back(lineOf(
        review, "Left over", [](const CurrencyTotals& totals) { return Figures{{}, totals.leftOver()}; }));
    section.lines.push_back(grossLine(review, true));
    return section;
}

SummarySection groupSection(const Reconciliation& review) {
    SummarySection section{"Charges, and orders that have none"};
    for (const auto& name : namesOf(Group{})) {
        addUnlessBlank(
            section, lineOf(review, name.label, [&](const CurrencyTotals& totals) {
                const auto found = std::ranges::find_if(review.groups, [&](const GroupTotal& total) {
                    return total.group == name.value && total.amount.currency == totals.currency;
                });
                return found == review.groups.end() ? Figures() : Figures{found->count, found->amount};
            }));
    }
    for (const GroupTotal& total : review.groups) {
        if (total.amount.currency == Currency()) {
            section.sentences.append(fill("%1, with no readable amount: %2.", labelOf(total.group),
                                          counted(total.count, "order")));
        }
    }
    return section;
}

SummarySection signOffSection(const Reconciliation& review) {
    if (!review.signOff) {
        return {"Sign-off", {}, {"This period has not been signed off."}};
    }
    const SignOff& signOff = *review.signOff;
    QStringList sentences{fill("Signed off by %1 on %2: %3", signOff.remark.by.osUser,
                               localText(signOff.remark.at, review.zone), signOff.remark.text)};
    if (signOff.changeCount == 0) {
        sentences.append(review.unchangedText());
        return {"Sign-off", {}, sentences};
    }
    sentences.append(
        fill("Changed since: %1. The figures above are today's.", counted(signOff.changeCount, "row")));
    for (const CurrencyTotals& totals : signOff.totals) {
        sentences.append(fill("As signed off: %1, gross %2, net %3.", counted(totals.charges, "charge"),
                              totals.gross, totals.net));
    }
    return {"Sign-off", {}, sentences};
}

} // namespace

ReviewSummary summarize(const Reconciliation& review) {
    const QString first = dayText(review.period.from, review.zone);
    const QString last = dayText(review.period.to - 1us, review.zone);
    ReviewSummary summary{review.shopName.isEmpty() ? "Reconciliation" : "Reconciliation: " + review.shopName,
                          fill("%1 (%2)  ·  %3 mode  ·  Prepared %4",
                               first == last ? first : fill("%1 to %2", first, last),
                               QString::fromUtf8(review.zone.id()), labelOf(review.mode),
                               localText(review.madeAt, review.zone)),
                          review.verdict(),
                          {{{}, ValueKind::Text, review.totals.size() > 1 ? 48 : 62}}};
    for (const CurrencyTotals& totals : review.totals) {
        summary.columns.push_back({"Count", ValueKind::Count, 12});
        summary.columns.push_back({totals.currency.code(), ValueKind::Amount, 22});
    }
    if (review.totals.empty()) {
        summary.columns.push_back({{}, ValueKind::Text, 34});
    } else {
        summary.sections = {moneySection(review), settlementSection(review), bridgeSection(review),
                            groupSection(review)};
    }
    if (const QStringList sentences = review.notChecked + review.notes; !sentences.isEmpty()) {
        summary.sections.push_back({"Not checked", {}, sentences});
    }
    SummarySection& sources = summary.sections.emplace_back(SummarySection{"Sources"});
    for (const ReviewSource& source : review.sources) {
        sources.sentences.append(fill("%1: %2", source.name, source.freshness));
    }
    summary.sections.push_back(signOffSection(review));
    return summary;
}

} // namespace chargeonce
