#include "ui/reconcile/review_row_pane.h"

#include "models/items/review_lists.h"
#include "models/reconcile/review_actions.h"
#include "ui/dialogs/reason_dialog.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/next_step.h"
#include "ui/reconcile/tie_dialog.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>

namespace chargeonce {
namespace {

/// All that the pane shows of a row.
auto shownPartsOf(const ReviewRow& row) {
    return std::tuple(row.key, row.group, row.note, row.amount, row.net, row.isStray, row.isTiedByHand,
                      row.explanation.value_or(Remark{}).at, row.alertRemarks.size());
}

} // namespace

ReviewRowPane::ReviewRowPane(ShopWatch& watch, Navigator& navigator)
    : TrailPane(watch, navigator), m_shop(watch), m_pages(navigator) {}

void ReviewRowPane::showRow(const ReviewRow& row) {
    if (shownPartsOf(row) != shownPartsOf(m_row)) {
        forgetShown();
    }
    m_row = row;
    showSubject({.title = subjectOf(row),
                 .orderId = row.orderIds.empty() ? OrderId() : row.orderIds.front(),
                 .reference = row.reference,
                 .showsAlerts = row.note.isEmpty()});
}

QWidget* ReviewRowPane::makeLead(const Trail& trail) {
    const QTimeZone& zone = m_shop.zone();
    auto* lead = new QWidget;
    QVBoxLayout* column = makeColumn(lead, theme::wideGap);
    auto* standing = new Banner("rowStanding");
    standing->showMessage(standingOf(m_row).tone, m_row.note.isEmpty() ? labelOf(m_row.group) : QString(),
                          m_row.note);
    column->addWidget(standing);
    if (const auto& remark = m_row.explanation) {
        auto* explanation = new Banner("rowExplanation");
        explanation->showMessage(Tone::Info,
                                 fill("Explained by %1, %2", remark->by.osUser, dayText(remark->at, zone)),
                                 remark->text);
        column->addWidget(explanation);
    }
    for (const Remark& remark : m_row.alertRemarks) {
        auto* banner = new Banner("rowRemark");
        banner->showMessage(Tone::Neutral,
                            fill("On its alert: %1, %2", remark.by.osUser, dayText(remark.at, zone)),
                            remark.text);
        column->addWidget(banner);
    }
    if (m_row.isCharge) {
        const auto unlessZero = [](Money money) { return money.minor == 0 ? CellValue() : CellValue(money); };
        auto* facts = new Facts(zone);
        facts->add("Customer", m_row.email.isEmpty() ? CellValue() : CellValue(m_row.email.text()));
        facts->add("Charged", m_row.amount);
        facts->add("Fee", unlessZero(m_row.fees));
        facts->add("Split shares", unlessZero(m_row.splitShares));
        facts->add("Refunded", unlessZero(m_row.refunded));
        facts->add("Lost in disputes", unlessZero(m_row.lostDisputes));
        facts->add("Net", m_row.net, TextStyle::Strong);
        column->addWidget(facts);
    }
    column->addLayout(makeActions(trail));
    return lead;
}

QLayout* ReviewRowPane::makeActions(const Trail& trail) {
    auto* grid = new QGridLayout;
    grid->setSpacing(theme::gap);
    const auto place = [grid](QPushButton* button) {
        grid->addWidget(button, grid->count() / 2, grid->count() % 2);
    };
    const auto add = [&](const QString& label, const QString& name, ButtonKind kind, const auto& action) {
        QPushButton* button = makeButton(label, name, kind);
        connect(button, &QPushButton::clicked, this, action);
        place(button);
    };
    if (isException(m_row.group)) {
        add(m_row.explanation ? "Explain again" : "Explain", "explain",
            m_row.explanation ? ButtonKind::Secondary : ButtonKind::Primary, &ReviewRowPane::explain);
    }
    if (m_row.isTiedByHand) {
        add("Undo the tie", "undoTie", ButtonKind::Secondary, &ReviewRowPane::untie);
    } else if (m_row.isStray) {
        add("Tie to an order", "tie", ButtonKind::Secondary,
            [this] { ask(new TieDialog(m_shop, m_row, this)); });
    }
    // The other repairs are among the trail's own buttons.
    for (const Alert& alert : trail.openAlerts) {
        if (alert.finding.advice.action == NextAction::Refund) {
            place(makeNextStepButton(alert.finding, m_pages, ButtonKind::Secondary));
            break;
        }
    }
    return grid;
}

void ReviewRowPane::explain() {
    ask(new ReasonDialog(
        m_shop, "Explain", fill("%1: %2", subjectOf(m_row), m_row.note),
        "Your reason is shown with this exception and goes into the exported report. It moves no money, and "
        "the row stays in its group.",
        [row = m_row](Session& session, const QString& reason) { explainRow(session, row, reason); }, this));
}

void ReviewRowPane::untie() {
    ask(new ReasonDialog(
        m_shop, "Undo the tie",
        fill("%1 was tied by hand to order %2.", subjectOf(m_row), toTexts(m_row.orderIds).join(", ")),
        "The payment will no longer count toward that order.",
        [row = m_row](Session& session, const QString& reason) { undoTie(session, row, reason); }, this));
}

void ReviewRowPane::ask(QDialog* dialog) {
    connect(dialog, &QDialog::accepted, this, &ReviewRowPane::reviewChanged);
    dialog->open();
}

} // namespace chargeonce
