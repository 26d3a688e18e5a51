#include "ui/reconcile/sign_off_view.h"

#include "models/core/collections.h"
#include "models/items/review_lists.h"
#include "ui/evidence/facts.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/reconcile/ledger.h"
#include "ui/theme/icons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QScrollArea>

namespace chargeonce {
namespace {

Money amountIn(const std::vector<CurrencyTotals>& totals, Currency currency, Measure measure) {
    const auto found = std::ranges::find(totals, currency, &CurrencyTotals::currency);
    return found == totals.end() ? Money{0, currency} : found->amountOf(measure);
}

QWidget* makeComparison(const Reconciliation& review, Currency currency) {
    auto* ledger = new Ledger;
    for (const Measure measure : {Measure::Gross, Measure::Fees, Measure::SplitShares, Measure::Refunds,
                                  Measure::LostDisputes, Measure::Net}) {
        const Money signedOff = amountIn(review.signOff->totals, currency, measure);
        const Money change = amountIn(review.totals, currency, measure) - signedOff;
        if (measure == Measure::SplitShares && signedOff.minor == 0 && change.minor == 0) {
            continue;
        }
        ledger->add({.label = labelOf(measure),
                     .figure = signedText(signedOff),
                     .caption = change.minor == 0
                                    ? QString()
                                    : fill("%1%2 since", change.minor > 0 ? "+" : "", signedText(change)),
                     .isTotal = measure == Measure::Net});
    }
    return makeSection(fill("As signed off, %1", currency.code()), ledger);
}

} // namespace

SignOffView::SignOffView(ShopWatch& watch)
    : m_changes(new ListPanel(watch.workers(), changeColumns(), "difference")) {
    auto* record = new QWidget;
    m_record = makeColumn(record, theme::padding, theme::padding);
    QScrollArea* scroll = makeScrollArea(record);
    scroll->setAccessibleName("The sign-off and its totals");
    makeColumn(this, 0)->addWidget(makeListAndDetail(m_changes, 720, scroll, 400));
    connect(m_changes->table(), &RecordTable::activated, this, [this](const QModelIndex& index) {
        emit changeOpened(index.siblingAtColumn(0).data().toString().section(' ', -1));
    });
}

void SignOffView::setReview(const Reconciliation& review) {
    const SignOff& signOff = *review.signOff;
    m_changes->setEmptyState(
        review.notChecked.isEmpty()
            ? Placeholder{theme::icon(Tone::Good), "Nothing has changed since sign-off",
                          "A later refund, repair or edit in this period will be listed here."}
            : Placeholder{theme::icon(Tone::Warning), "No change in what could be checked",
                          "The summary says what could not."});
    m_changes->setReader(changeReader(signOff.changes));

    clearLayout(m_record);
    m_record->addWidget(makeParagraph("Sign-off", TextStyle::Heading));
    auto* facts = new Facts(review.zone);
    facts->add("By", signOff.remark.by.osUser);
    facts->add("At", signOff.remark.at);
    facts->add("Reason", signOff.remark.text);
    if (signOff.changeCount > std::ssize(signOff.changes)) {
        facts->add("Changes", fill("%1, of which the first %2 are listed", groupedText(signOff.changeCount),
                                   groupedText(std::ssize(signOff.changes))));
    }
    m_record->addWidget(facts);
    auto currencies = pluck(signOff.totals, &CurrencyTotals::currency);
    append(currencies, pluck(review.totals, &CurrencyTotals::currency));
    for (const Currency currency : distinct(currencies)) {
        m_record->addWidget(makeComparison(review, currency));
    }
    m_record->addStretch();
}

} // namespace chargeonce
