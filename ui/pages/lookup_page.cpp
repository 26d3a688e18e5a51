#include "ui/pages/lookup_page.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/next_step.h"
#include "ui/evidence/timeline_view.h"
#include "ui/pages/page_parts.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QFocusEvent>
#include <QProgressBar>

#include <ranges>

namespace chargeonce {
namespace {

constexpr int sideWidth = 380;
constexpr std::size_t mostCustomers = 20;

} // namespace

LookupPage::LookupPage(ShopWatch& watch, Navigator& navigator)
    : DetailPane("Lookup", theme::pageMargin), m_watch(watch), m_navigator(navigator), m_busy(new QWidget),
      m_activity(makeElidedLabel({}, TextStyle::Muted)), m_problem(new Banner("lookupProblem")) {
    QProgressBar* bar = makeProgressBar("Asking Paystack");
    bar->setFixedWidth(80);
    m_activity->setMaximumWidth(360);
    QPushButton* cancel = makeButton("Cancel", "cancelLookup", ButtonKind::Quiet);
    QHBoxLayout* busy = makeRow(m_busy);
    busy->addWidget(m_activity);
    busy->addWidget(bar);
    busy->addWidget(cancel);
    QPushButton* again = makeButton("Try again", "lookUpAgain");
    m_problem->addButton(again);

    QVBoxLayout* top = makeColumn(nullptr, 0);
    addPageHeading(top, "Lookup", "Was this customer charged twice?")->addWidget(m_busy);
    top->addWidget(makeDivider());
    m_problem->makeEdgeToEdge();
    top->addWidget(m_problem);
    addAbove(top);
    m_busy->hide();
    states().showEmpty(
        theme::icon("search"), "Type what the customer tells you",
        "Press Ctrl+K and enter a reference, an order id, an e-mail address, a transaction id, or a "
        "card's last four digits with the amount, such as “4081 5,000”.");

    const auto repeat = [this] { lookUpText(m_text); };
    connect(cancel, &QPushButton::clicked, this, [this] { m_live.cancel(); });
    connect(again, &QPushButton::clicked, this, repeat);
    connect(&states(), &StateView::retryRequested, this, repeat);
    connect(&watch, &ShopWatch::repaired, this, repeat);
    connect(&navigator, &Navigator::lookupRequested, this, [this, &navigator](const QString& text) {
        lookUpText(text);
        emit navigator.pageRequested(this);
    });
}

void LookupPage::focusInEvent(QFocusEvent* event) {
    DetailPane::focusInEvent(event);
    if (m_text.isEmpty() && event->reason() == Qt::OtherFocusReason) {
        emit m_navigator.searchFocusRequested();
    }
}

void LookupPage::lookUpText(const QString& text) {
    if (text.isEmpty()) {
        return;
    }
    m_text = text;
    m_hasResult = false;
    m_problem->hide();
    m_activity->setText("Asking Paystack");
    m_busy->show();
    states().showLoading("Looking up", text);
    scrollToTop();

    Workers& workers = m_watch.workers();
    m_stored = workers.run(
        Lane::Local, this, [text](Session& session) { return lookUp(session, text, LookupDepth::Stored); },
        [this](const Result<LookupResult>& stored) {
            // If our copy fails or knows nothing, the live lookup has the say.
            if (stored && stored->verdict.kind != VerdictKind::NothingFound) {
                render(*stored, true);
            }
        });
    m_live = workers.run(
        Lane::Network, this,
        [text](Session& session, const Progress& progress) {
            return lookUp(session, text, LookupDepth::Live, progress);
        },
        [this](const Result<LookupResult>& live) { finish(live); },
        [this](const QString& activity) { m_activity->setText(activity); });
}

void LookupPage::finish(const Result<LookupResult>& live) {
    m_stored.abandon();
    m_busy->hide();
    if (live) {
        render(*live, false);
    } else if (!m_hasResult) {
        states().showFailure("The lookup did not finish", live.error());
        return;
    }
    if (const auto failure = live ? live->paystackFailure : live.error()) {
        m_problem->showMessage(Tone::Warning, "This answer rests on our copy alone, which may be behind",
                               failure->message());
    }
}

void LookupPage::render(const LookupResult& result, bool isProvisional) {
    m_hasResult = true;
    if (result.verdict.kind == VerdictKind::NothingFound) {
        states().showEmpty(theme::icon("search"), result.verdict.headline,
                           (QStringList{result.verdict.explanation} + result.notChecked).join(u' '));
        return;
    }
    QHBoxLayout* columns = makeRow(nullptr, theme::pageMargin);
    columns->addLayout(makeMainColumn(result), 1);
    columns->addWidget(makeSideColumn(result, isProvisional));
    rebuild()->addLayout(columns);
}

QLayout* LookupPage::makeMainColumn(const LookupResult& result) {
    const Verdict& verdict = result.verdict;
    QHBoxLayout* subject = makeRow();
    subject->addWidget(new Badge(labelOf(verdict.kind), toneOf(verdict)));
    const QString customer = result.customers.size() == 1 ? result.customers.front().text() : m_text;
    subject->addWidget(makeElidedLabel(customer, TextStyle::Muted), 1);
    QLabel* headline = makeParagraph(verdict.headline, TextStyle::Title);
    headline->setObjectName("lookupVerdict");
    QVBoxLayout* opening = makeColumn();
    opening->addLayout(subject);
    opening->addWidget(headline);
    opening->addWidget(makeParagraph(verdict.explanation));

    QVBoxLayout* column = makeColumn(nullptr, theme::padding);
    column->addLayout(opening);
    if (!result.findings.empty()) {
        column->addWidget(
            makeFindingCards(result.findings, verdict.headline, NextAction::LookUp, m_navigator));
    }
    if (!result.timeline.empty()) {
        column->addWidget(makeSection("Timeline", makeTimeline(result.timeline, m_watch.zone())));
    }
    column->addStretch();
    return column;
}

QWidget* LookupPage::makeSideColumn(const LookupResult& result, bool isProvisional) {
    auto* side = new QWidget;
    side->setFixedWidth(sideWidth);
    QVBoxLayout* column = makeColumn(side, theme::padding);
    if (result.customers.size() > 1) {
        auto* card = new Card("Which customer?");
        card->body()->setSpacing(theme::tightGap);
        for (const Email& email : result.customers | std::views::take(mostCustomers)) {
            QPushButton* button = makeButton(email.text(), "customer", ButtonKind::Row);
            connect(button, &QPushButton::clicked, this,
                    [this, email] { emit m_navigator.lookupRequested(email.text()); });
            card->body()->addWidget(button);
        }
        column->addWidget(card);
    }
    // What a customer is told must not change a second later, so the reply waits for Paystack.
    if (!isProvisional && !result.verdict.reply.isEmpty()) {
        auto* card = new Card("Reply to the customer");
        card->addToHeading(makeCopyButton("Copy", "copyReply", result.verdict.reply));
        card->body()->addWidget(makeParagraph(result.verdict.reply));
        column->addWidget(card);
    }
    auto* coverage = new Card("What this covers");
    coverage->body()->addWidget(makeParagraph(result.coverage, TextStyle::Muted));
    if (!result.notChecked.isEmpty()) {
        coverage->body()->addWidget(makeSection("Not checked", makeNotes(result.notChecked, Tone::Warning)));
    }
    column->addWidget(coverage);
    column->addStretch();
    return side;
}

} // namespace chargeonce
