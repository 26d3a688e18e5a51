#include "ui/pages/check_pane.h"

#include "ui/evidence/facts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {
namespace {

struct Introduction {
    QString question;
    QString effect;
};

Introduction introductionTo(CheckKind kind) {
    switch (kind) {
    case CheckKind::Webhook:
        return {"Does the handler fulfill only real payments, and only once?",
                "The handler gets a forged, an underpaid and the real event. The charge's order ends up "
                "fulfilled, so each run needs another."};
    case CheckKind::Keys:
        return {"Does a retried request run only once?",
                "The endpoint gets about 110 requests. A sound one runs about 10 of them, and what they make "
                "stays in the shop."};
    case CheckKind::Checkout:
        return {
            "Does a double click open only one checkout?",
            "The endpoint gets two requests for one order, and opens a test checkout at Paystack. Nothing "
            "is paid."};
    case CheckKind::Schema:
        break;
    }
    return {"Do the tables and recent trade leave room for a double charge?",
            "This reads the shop's indexes, its newest orders and Paystack's newest charges. It changes "
            "nothing."};
}

Tone toneOf(CheckOutcome outcome) {
    if (outcome == CheckOutcome::NotChecked) {
        return Tone::Warning;
    }
    return outcome == CheckOutcome::Passed ? Tone::Good : Tone::Danger;
}

Badge* makeOutcome(CheckOutcome outcome, const QString& name) {
    auto* badge = new Badge(labelOf(outcome), toneOf(outcome));
    badge->setObjectName(name);
    return badge;
}

QLayout* makeStep(const CheckStep& step) {
    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeParagraph(step.title, TextStyle::Strong), 1);
    heading->addWidget(makeOutcome(step.outcome, "step_" + step.code), 0, Qt::AlignTop);
    QVBoxLayout* column = makeColumn(nullptr, 2);
    column->addLayout(heading);
    column->addWidget(makeParagraph(step.observed, TextStyle::Muted));
    if (step.flaw) {
        auto* facts = new Facts({});
        facts->add("Flaw", toText(step.flaw->name) + '.', TextStyle::Strong);
        facts->add("Harm", toText(step.flaw->harm));
        facts->add("Fix", toText(step.flaw->fix));
        column->addSpacing(theme::gap);
        column->addWidget(facts);
    }
    return column;
}

} // namespace

std::vector<TableColumn> stepColumns() {
    return {{"Step"}, {"Outcome"}, {"Observed"}, {"Flaw"}, {"Harm"}, {"Fix"}};
}

std::vector<TableRow> stepRows(const CheckReport& report) {
    std::vector<TableRow> rows;
    for (const CheckStep& step : report.steps) {
        const Flaw flaw = step.flaw.value_or(Flaw{"", "", "", ""});
        rows.push_back({step.code,
                        {{step.title},
                         {Standing{labelOf(step.outcome), toneOf(step.outcome)}},
                         {step.observed},
                         {toText(flaw.name)},
                         {toText(flaw.harm)},
                         {toText(flaw.fix)}}});
    }
    return rows;
}

CheckPane::CheckPane() : DetailPane("The check's steps", theme::pageMargin) {}

void CheckPane::showPlan(CheckKind kind) {
    const Introduction introduction = introductionTo(kind);
    auto* effect = new Banner("checkEffect");
    effect->showMessage(Tone::Info, {}, introduction.effect);
    QStringList titles;
    for (const CheckStep& step : plannedCheck(kind).steps) {
        titles.append(step.title);
    }
    auto* card = new Card("It passes if");
    card->body()->addWidget(makeNotes(titles, Tone::Neutral));

    QVBoxLayout* column = rebuild();
    column->addWidget(makeParagraph(introduction.question, TextStyle::Title));
    column->addWidget(card);
    column->addWidget(effect);
    effect->show();
    scrollToTop();
}

void CheckPane::showRunning(CheckKind kind, const QString& activity) {
    states().showLoading(fill("Running the %1 check", codeOf(kind)), activity);
}

void CheckPane::showLiveRefusal() {
    states().showEmpty(theme::icon("flask"), "Checks are refused in live mode",
                       "They send forged events and make real requests. Open a profile for staging, with a "
                       "test key, to run them.");
}

void CheckPane::showReport(const CheckReport& report, const QTimeZone& zone) {
    QPushButton* save = makeButton("Save as JUnit XML", "saveJunit", ButtonKind::Quiet);
    connect(save, &QPushButton::clicked, this, &CheckPane::saveRequested);
    QPushButton* exportSteps = makeButton("Export", "exportSteps", ButtonKind::Quiet, "download");
    exportSteps->setToolTip("Save the steps as XLSX, CSV or JSON (Ctrl+E)");
    exportSteps->setShortcut(QKeySequence("Ctrl+E"));
    connect(exportSteps, &QPushButton::clicked, this, &CheckPane::exportRequested);
    QHBoxLayout* subject = makeRow();
    subject->addWidget(makeOutcome(report.outcome(), "checkOutcome"));
    subject->addWidget(makeElidedLabel(report.target, TextStyle::Mono), 1);
    subject->addWidget(save);
    subject->addWidget(exportSteps);
    QVBoxLayout* opening = makeColumn();
    opening->addLayout(subject);
    opening->addWidget(makeParagraph(report.verdict(), TextStyle::Title));
    opening->addWidget(makeParagraph(fill("%1 · %2", report.tally(), localText(report.startedAt, zone)),
                                     TextStyle::Caption));

    QVBoxLayout* column = rebuild();
    column->addLayout(opening);
    if (report.failure) {
        auto* cause = new Banner("checkFailure");
        column->addWidget(cause);
        if (report.failure->kind() == FailureKind::Cancelled) {
            cause->showMessage(Tone::Warning, "You cancelled the check",
                               "Requests that had already left may still take effect.");
        } else {
            cause->showFailure({}, *report.failure);
        }
    }
    auto* card = new Card;
    for (const CheckStep& step : report.steps) {
        if (&step != &report.steps.front()) {
            card->body()->addWidget(makeDivider());
        }
        card->body()->addLayout(makeStep(step));
    }
    column->addWidget(card);
    scrollToTop();
}

} // namespace chargeonce
