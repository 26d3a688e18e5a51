#include "ui/pages/event_pane.h"

#include "models/items/indented_json.h"
#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/work_views.h"
#include "ui/pages/page_parts.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {
namespace {

bool canRetry(const WorkProgress& progress) {
    return progress.state == WorkState::Failed ||
           (progress.state == WorkState::Waiting && !progress.outcome.isEmpty());
}

} // namespace

EventPane::EventPane(ShopWatch& watch, Navigator& navigator)
    : DetailPane("Event", theme::padding), m_watch(watch), m_navigator(navigator) {
    connect(&states(), &StateView::retryRequested, this, &EventPane::load);
    // The event may have left a filtered list, and go on changing.
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, [this] {
        if (isVisible() && !m_load.isRunning()) {
            load();
        }
    });
    clock->start(gatewayPollInterval);
}

void EventPane::showEventWithId(EventId id) {
    if (m_id != id) {
        m_id = id;
        scrollToTop();
        show();
        load();
    }
}

void EventPane::clear() {
    m_load.abandon();
    m_id.reset();
    m_shown.reset();
    stepAside();
}

void EventPane::load() {
    if (!m_id) {
        return;
    }
    m_load = m_watch.workers().run(
        Lane::Local, this, [id = *m_id](Session& session) { return loadEventDetail(session, id); },
        [this](const Result<EventDetail>& detail) {
            if (!detail) {
                m_shown.reset();
                states().showFailure("Could not read this event", detail.error());
            } else if (m_shown != *detail) {
                m_shown = *detail;
                render(*detail);
            }
        });
}

void EventPane::render(const EventDetail& detail) {
    const InboxEvent& event = detail.event;
    const QTimeZone& zone = m_watch.zone();
    auto* facts = new Facts(zone);
    facts->add("State", standingOf(event));
    facts->add("Reference", event.reference.text(), TextStyle::Mono);
    facts->add("Event id", event.markerId, TextStyle::Mono);
    facts->add("Received", event.receivedAt);
    if (event.timesReceived > 1) {
        facts->add("Repeats", fill("Came %1 times, stored once", groupedText(event.timesReceived)));
    }

    QVBoxLayout* column = rebuild();
    column->addWidget(makeParagraph(event.name, TextStyle::Heading));
    column->addWidget(facts);
    column->addLayout(makeButtons(event));
    if (event.handling != Handling::Keep) {
        column->addWidget(makeSection("Attempts", makeAttempts(event.progress, detail.attempts, zone)));
    }
    for (const DeliveryDetail& each : detail.deliveries) {
        const auto retry = [id = each.delivery.id](Session& session, const QString& reason) {
            retryDelivery(session, id, reason);
        };
        QWidget* button = canRetry(each.delivery.progress)
                              ? makeRetryButton(labelOf(NextAction::RetryDelivery), "retryDelivery",
                                                fill("The shop has not accepted the delivery of order %1.",
                                                     each.delivery.orderId),
                                                retryDeliveryEffect(), retry)
                              : nullptr;
        column->addWidget(makeDeliveryView(each, zone, button));
    }
    column->addWidget(makeSection(
        "Payload, with authorization codes masked",
        detail.payload ? makeCodeView(QString::fromUtf8(indentedJson(*detail.payload)), "Payload", "payload")
                       : makeParagraph("It has been purged.", TextStyle::Muted)));
}

QLayout* EventPane::makeButtons(const InboxEvent& event) {
    QHBoxLayout* row = makeRow();
    const bool awaitsOrder = event.isForwarded && event.progress.state == WorkState::Waiting;
    if ((canRetry(event.progress) && !awaitsOrder) || event.progress.state == WorkState::Refused) {
        row->addWidget(makeRetryButton(
            "Retry event", "retryEvent", fill("This %1 has not been handled.", event.name),
            event.handling == Handling::Fulfill
                ? "A running gateway checks the order again at once, and fulfills it if the payment covers "
                  "it. A payment with no order is forwarded to the shop."
                : "A running gateway forwards it to the shop again at once, as it came.",
            [id = event.id](Session& session, const QString& reason) { retryEvent(session, id, reason); }));
    }
    if (!event.reference.isEmpty()) {
        QPushButton* lookUp = makeButton(labelOf(NextAction::LookUp), "lookUp");
        connect(lookUp, &QPushButton::clicked, this,
                [this, text = event.reference.text()] { emit m_navigator.lookupRequested(text); });
        row->addWidget(lookUp);
    }
    row->addStretch();
    return row;
}

QWidget* EventPane::makeRetryButton(const QString& action, const QString& name, const QString& subject,
                                    const QString& effect, const ReasonDialog::Change& retry) {
    QPushButton* button = makeButton(action + u'…', name, ButtonKind::Primary);
    connect(button, &QPushButton::clicked, this,
            [=, this] { (new ReasonDialog(m_watch, action, subject, effect, retry, this))->open(); });
    return button;
}

} // namespace chargeonce
