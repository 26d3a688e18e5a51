#include "ui/pages/verification_pane.h"

#include "models/items/indented_json.h"
#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/next_step.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {
namespace {

QWidget* makeFieldRow(const ComparedField& field, TextStyle style) {
    auto* frame = new QFrame;
    QHBoxLayout* row = makeRow(frame, theme::wideGap);
    row->setContentsMargins(theme::wideGap, theme::tightGap + 1, theme::wideGap, theme::tightGap + 1);
    QLabel* label = makeLabel(field.label, TextStyle::Muted);
    label->setFixedWidth(110);
    row->addWidget(label);
    for (const QString& text : {field.atPaystack, field.inShop}) {
        QWidget* value = makeValue(text, {}, style);
        value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        row->addWidget(value, 1);
    }
    auto* mark = new Badge(field.differs ? labelOf(Agreement::Differs) : QString(), Tone::Danger);
    mark->setFixedWidth(Badge::sizeFor(labelOf(Agreement::Differs)).width());
    row->addWidget(mark);
    if (field.differs) {
        frame->setProperty("role", "banner");
        setTone(frame, Tone::Danger);
    }
    return frame;
}

QWidget* makeComparison(const std::vector<ComparedField>& fields) {
    auto* card = new Card;
    card->setObjectName("comparison");
    card->body()->setSpacing(1);
    card->body()->setContentsMargins(theme::tightGap, theme::tightGap, theme::tightGap, theme::tightGap);
    card->body()->addWidget(makeFieldRow({{}, "At Paystack", "In the shop"}, TextStyle::Strong));
    for (const ComparedField& field : fields) {
        card->body()->addWidget(makeFieldRow(field, TextStyle::Body));
    }
    return card;
}

} // namespace

VerificationPane::VerificationPane(Navigator& navigator)
    : DetailPane("Verification", theme::pageMargin), m_navigator(navigator) {
    states().showEmpty(
        theme::icon("shield"), "Check a payment at the source",
        "Enter a reference, or paste up to 1,000 of them. Verifying changes nothing in the shop or at "
        "Paystack.");
    connect(&states(), &StateView::retryRequested, this, &VerificationPane::retryRequested);
}

void VerificationPane::showEntry(const VerifyBatch::Entry& entry, bool isBatchRunning) {
    if (entry.outcome && *entry.outcome) {
        if (m_shown != entry.reference) {
            m_shown = entry.reference;
            render(**entry.outcome);
        }
        return;
    }
    forget();
    if (entry.outcome) {
        states().showFailure("Could not check this reference", entry.outcome->error());
    } else if (isBatchRunning) {
        states().showLoading("Asking Paystack", entry.reference.text());
    } else {
        states().showFailure("Not checked",
                             {FailureKind::Cancelled, "Verifying stopped before this reference."});
    }
}

void VerificationPane::render(const Verification& verification) {
    auto* agreement = new Badge(labelOf(verification.agreement), toneOf(verification.agreement));
    agreement->setObjectName("agreement");
    QPushButton* lookUp = makeButton(labelOf(NextAction::LookUp), "lookUp", ButtonKind::Quiet);
    connect(lookUp, &QPushButton::clicked, this,
            [this, text = verification.reference.text()] { emit m_navigator.lookupRequested(text); });
    QHBoxLayout* subject = makeRow();
    subject->addWidget(agreement);
    subject->addWidget(makeElidedLabel(verification.reference.text(), TextStyle::Mono), 1);
    subject->addWidget(lookUp);
    QVBoxLayout* opening = makeColumn(nullptr, theme::tightGap);
    opening->addLayout(subject);
    opening->addWidget(makeParagraph(verification.summary, TextStyle::Title));

    QVBoxLayout* column = rebuild();
    column->addLayout(opening);
    if (!verification.findings.empty()) {
        column->addWidget(
            makeFindingCards(verification.findings, verification.summary, NextAction::Verify, m_navigator));
    }
    if (!verification.fields.empty()) {
        column->addWidget(makeComparison(verification.fields));
    }
    if (!verification.json.isEmpty()) {
        const QString json = QString::fromUtf8(indentedJson(verification.json));
        column->addWidget(
            makeSection("Paystack's record", makeCodeView(json, "Paystack's record", "rawJson")));
    }
    scrollToTop();
}

} // namespace chargeonce
