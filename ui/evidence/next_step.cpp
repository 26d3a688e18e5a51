#include "ui/evidence/next_step.h"

#include "models/items/standings.h"
#include "models/keys/key_alerts.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::size_t mostCards = 20;

void takeNextStep(const Finding& finding, Navigator& navigator) {
    const Reference& reference = finding.advice.reference;
    switch (finding.advice.action) {
    case NextAction::LookUp:
        emit navigator.lookupRequested(lookupTextOf(finding));
        break;
    case NextAction::Verify:
        emit navigator.verifyRequested(reference);
        break;
    case NextAction::Replay:
        emit navigator.repairRequested(RepairKind::Replay, reference);
        break;
    case NextAction::Fulfill:
        emit navigator.repairRequested(RepairKind::Rerun, reference);
        break;
    case NextAction::Recover:
        emit navigator.recoveryRequested();
        break;
    case NextAction::ShowKeys:
        emit navigator.keysRequested(keyFilterOf(finding));
        break;
    case NextAction::ConfirmDelivery:
    case NextAction::RetryDelivery:
        emit navigator.alertsRequested({.kind = finding.kind, .search = reference.text()});
        break;
    case NextAction::Refund:
        emit navigator.refundRequested(reference);
        break;
    case NextAction::None:
        break;
    }
}

} // namespace

QString lookupTextOf(const Finding& finding) {
    if (!finding.advice.reference.isEmpty()) {
        return finding.advice.reference.text();
    }
    if (!finding.references.empty()) {
        return finding.references.front().text();
    }
    return finding.orderIds.empty() ? finding.customer.text() : finding.orderIds.front().text();
}

QPushButton* makeNextStepButton(const Finding& finding, Navigator& navigator, ButtonKind kind) {
    if (finding.advice.action == NextAction::None) {
        return nullptr;
    }
    QPushButton* button = makeButton(labelOf(finding.advice.action), "nextStep", kind);
    QObject::connect(button, &QPushButton::clicked, &navigator,
                     [finding, &navigator] { takeNextStep(finding, navigator); });
    return button;
}

QWidget* makeFindingCards(const std::vector<Finding>& findings, const QString& headline, NextAction taken,
                          Navigator& navigator) {
    auto* cards = new QWidget;
    QVBoxLayout* column = makeColumn(cards, theme::wideGap);
    ButtonKind kind = ButtonKind::Primary;
    for (const Finding& finding : findings | std::views::take(mostCards)) {
        QVBoxLayout* words = makeColumn();
        const bool isHeadline = finding.advice.verdict == headline;
        if (!isHeadline) {
            words->addWidget(new Badge(labelOf(finding.kind), toneOf(finding.severity)));
        }
        words->addWidget(makeParagraph(isHeadline ? "Next step" : finding.advice.verdict, TextStyle::Strong));
        words->addWidget(makeParagraph(finding.advice.nextStep));
        QHBoxLayout* row = makeRow(nullptr, theme::padding);
        row->addLayout(words, 1);
        if (finding.advice.action != taken && finding.advice.action != NextAction::None) {
            row->addWidget(
                makeNextStepButton(finding, navigator, std::exchange(kind, ButtonKind::Secondary)));
        } else if (taken == NextAction::LookUp && finding.advice.action == taken && mayBeStray(finding)) {
            // Offered only here, beside the customer's history, and never as the obvious step.
            Finding stray = finding;
            stray.advice.action = NextAction::Refund;
            row->addWidget(makeNextStepButton(stray, navigator, ButtonKind::Secondary));
        }
        auto* card = new Card;
        card->body()->addLayout(row);
        column->addWidget(card);
    }
    if (findings.size() > mostCards) {
        column->addWidget(makeParagraph(
            fill("%1 less serious findings are not shown.", findings.size() - mostCards), TextStyle::Muted));
    }
    return cards;
}

} // namespace chargeonce
