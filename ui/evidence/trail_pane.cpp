#include "ui/evidence/trail_pane.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/timeline_view.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QGridLayout>

#include <ranges>

namespace chargeonce {

TrailPane::TrailPane(ShopWatch& watch, Navigator& navigator)
    : DetailPane("Details", theme::padding), m_watch(watch), m_navigator(navigator) {
    connect(&watch, &ShopWatch::alertsChanged, this, &TrailPane::load);
    connect(&watch, &ShopWatch::recordsChanged, this, &TrailPane::load);
    connect(&states(), &StateView::retryRequested, this, &TrailPane::load);
}

void TrailPane::showSubject(const Subject& subject) {
    if (m_subject != subject) {
        scrollToTop();
    }
    m_subject = subject;
    show();
    load();
}

void TrailPane::clear() {
    m_load.abandon();
    m_subject.reset();
    m_shown.reset();
    stepAside();
}

void TrailPane::load() {
    if (!m_subject || !isVisible()) {
        return;
    }
    m_load = m_watch.workers().run(
        Lane::Local, this,
        [subject = *m_subject](Session& session) {
            return loadTrail(session, subject.orderId, subject.reference);
        },
        [this](const Result<Trail>& trail) {
            if (!trail) {
                m_shown.reset();
                states().showFailure("Could not read the details", trail.error());
            } else if (m_shown != std::pair(*m_subject, *trail)) {
                m_shown = {*m_subject, *trail};
                render(*m_subject, *trail);
            }
        });
}

void TrailPane::render(const Subject& subject, const Trail& trail) {
    const QTimeZone& zone = m_watch.zone();
    QVBoxLayout* column = rebuild();
    column->addWidget(makeParagraph(subject.title, TextStyle::Heading));
    if (!subject.remark.isEmpty()) {
        column->addWidget(makeParagraph(subject.remark));
    }
    if (QWidget* lead = makeLead(trail)) {
        column->addWidget(lead);
    }
    for (const Alert& alert : trail.openAlerts) {
        if (subject.showsAlerts) {
            auto* banner = new Banner;
            banner->showMessage(toneOf(alert.finding.severity), alert.finding.advice.verdict);
            column->addWidget(banner);
        }
    }
    column->addWidget(makeButtons(subject, trail));
    if (subject.marker) {
        auto* facts = new Facts(zone);
        facts->add("Event id", subject.marker->eventId, TextStyle::Mono);
        facts->add("Reference", subject.marker->reference.text(), TextStyle::Mono);
        facts->add("Processed", orBlank(subject.marker->processedAt));
        column->addWidget(facts);
    }
    for (const Order& order : trail.evidence.orders | std::views::take(5)) {
        const QString title = fill("Order %1", order.id);
        QWidget* facts = makeOrderFacts(order, zone);
        column->addWidget(title == subject.title ? facts : makeSection(title, facts));
    }
    if (const auto events = buildTimeline(trail.evidence, {}); !events.empty()) {
        column->addWidget(makeSection("Under this reference", makeTimeline(events, zone)));
    }
}

QWidget* TrailPane::makeButtons(const Subject& subject, const Trail& trail) {
    auto* buttons = new QWidget;
    auto* grid = new QGridLayout(buttons);
    grid->setContentsMargins({});
    grid->setSpacing(theme::gap);
    const auto add = [&](const QString& label, const QString& name, const auto& action) {
        QPushButton* button = makeButton(label, name);
        connect(button, &QPushButton::clicked, this, action);
        grid->addWidget(button, grid->count() / 2, grid->count() % 2);
    };

    const Reference reference = subject.reference;
    const QString text = reference.isEmpty() ? subject.orderId.text() : reference.text();
    if (!text.isEmpty()) {
        add("Look up customer", "lookUp", [this, text] { emit m_navigator.lookupRequested(text); });
    }
    if (reference.isEmpty()) {
        return buttons;
    }
    add("Verify", "verify", [this, reference] { emit m_navigator.verifyRequested(reference); });
    if (std::ranges::count(trail.evidence.orders, OrderState::Open, &Order::state) > 0) {
        for (const RepairKind kind : {RepairKind::Replay, RepairKind::Rerun}) {
            add(labelOf(kind), codeOf(kind),
                [this, kind, reference] { emit m_navigator.repairRequested(kind, reference); });
        }
    }
    return buttons;
}

} // namespace chargeonce
