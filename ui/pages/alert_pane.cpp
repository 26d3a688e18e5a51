#include "ui/pages/alert_pane.h"

#include "models/items/audit_list.h"
#include "models/items/standings.h"
#include "models/items/trail.h"
#include "models/workspace/audit_words.h"
#include "ui/dialogs/reason_dialog.h"
#include "ui/evidence/charge_comparison.h"
#include "ui/evidence/facts.h"
#include "ui/evidence/next_step.h"
#include "ui/evidence/work_views.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::size_t mostOrders = 10;
constexpr std::size_t mostRelated = 3;

bool looksTheSame(const AlertDetail& left, const AlertDetail& right) {
    const auto stamp = [](const AuditEntry& entry) { return std::pair(entry.id, entry.result.has_value()); };
    return left.alert == right.alert && isSame(left.evidence, right.evidence) &&
           std::ranges::equal(left.history, right.history, {}, stamp, stamp);
}

QString titleOf(const AuditEntry& entry) {
    const QString title = actionTitle(entry.intent.action);
    const bool isPlain =
        entry.result && (entry.result->outcome == u"done" || entry.result->outcome == u"queued");
    return isPlain ? title
                   : fill("%1 · %2", title, entry.result ? standingOf(entry).label : "outcome unknown");
}

QWidget* makeHistory(const AlertDetail& detail, const QTimeZone& zone) {
    auto* history = new QWidget;
    history->setObjectName("history");
    QVBoxLayout* column = makeColumn(history, theme::wideGap);
    const auto add = [&](const QString& title, const QString& text, const QString& stamp) {
        QHBoxLayout* heading = makeRow();
        heading->addWidget(makeElidedLabel(title), 1);
        heading->addWidget(makeLabel(stamp, TextStyle::Caption));
        QVBoxLayout* entry = makeColumn(nullptr, 2);
        entry->addLayout(heading);
        if (!text.isEmpty()) {
            entry->addWidget(makeParagraph(text, TextStyle::Muted));
        }
        column->addLayout(entry);
    };
    add("Raised", {}, localText(detail.alert.raisedAt, zone));
    for (const AuditEntry& entry : detail.history) {
        add(titleOf(entry), entry.intent.reason,
            fill("%1 · %2", entry.actor.osUser, localText(entry.at, zone)));
    }
    if (detail.alert.state == AlertState::Closed && detail.alert.closedAt) {
        add("Resolved", {}, localText(*detail.alert.closedAt, zone));
    }
    return history;
}

QLayout* makeBadges(const Alert& alert) {
    QHBoxLayout* row = makeRow();
    auto* state = new Badge(labelOf(alert.state), toneOf(alert.state));
    state->setObjectName("alertStateBadge");
    if (alert.isOpen()) {
        row->addWidget(new Badge(labelOf(alert.finding.severity), toneOf(alert.finding.severity)));
    }
    row->addWidget(state);
    QStringList names;
    if (!alert.finding.orderIds.empty()) {
        names.append((alert.finding.orderIds.size() == 1 ? "Order " : "Orders ") +
                     toTexts(alert.finding.orderIds | std::views::take(mostOrders)).join(", "));
    }
    if (!alert.finding.customer.isEmpty()) {
        names.append(alert.finding.customer.text());
    }
    row->addWidget(makeElidedLabel(names.join(" · "), TextStyle::Muted), 1);
    return row;
}

} // namespace

AlertPane::AlertPane(ShopWatch& watch, Navigator& navigator)
    : DetailPane("Alert", theme::pageMargin), m_watch(watch), m_navigator(navigator), m_problem(new Banner),
      m_noteBar(new QWidget), m_note(makeField("Note", "note", "Add a note")) {
    QPushButton* add = makeButton("Add note", "addNote", ButtonKind::Secondary, "note");
    QHBoxLayout* row = makeRow();
    row->setContentsMargins(theme::pageMargin, theme::gap, theme::pageMargin, theme::gap);
    row->addWidget(m_note, 1);
    row->addWidget(add);
    QVBoxLayout* bar = makeColumn(m_noteBar, 0);
    bar->addWidget(m_problem);
    bar->addWidget(makeDivider());
    bar->addLayout(row);
    layout()->addWidget(m_noteBar);
    m_noteBar->hide();

    connect(add, &QPushButton::clicked, this, &AlertPane::addNote);
    connect(m_note, &QLineEdit::returnPressed, this, &AlertPane::addNote);
    connect(&watch, &ShopWatch::alertsChanged, this, &AlertPane::load);
    connect(&watch, &ShopWatch::recordsChanged, this, &AlertPane::load);
    connect(&states(), &StateView::retryRequested, this, &AlertPane::load);
    // A delivery's attempts change no alert until one of them succeeds.
    connect(&watch, &ShopWatch::statusChanged, this, [this] {
        if (m_shown && m_shown->delivery && !m_load.isRunning()) {
            load();
        }
    });
}

void AlertPane::showAlert(AlertId id) {
    if (m_id != id) {
        m_id = id;
        m_note->clear();
        m_problem->hide();
        scrollToTop();
    }
    show();
    load();
}

void AlertPane::clear() {
    m_load.abandon();
    m_id.reset();
    m_shown.reset();
    m_noteBar->hide();
    stepAside();
}

void AlertPane::showEvent(QShowEvent* /*event*/) {
    load();
}

AlertPane::Shown AlertPane::read(Session& session, AlertId id) {
    Shown shown{loadAlertDetail(session, id), {}};
    shown.related = session.alerts().naming(shown.alert.finding.orderIds, shown.alert.finding.references);
    std::erase_if(shown.related, [id](const Alert& other) { return other.id == id || !other.isOpen(); });
    const Finding& finding = shown.alert.finding;
    if (finding.kind == FindingKind::DeliveryFailed && !finding.orderIds.empty()) {
        shown.delivery = loadDelivery(session, finding.orderIds.front());
    }
    return shown;
}

void AlertPane::load() {
    if (!m_id || !isVisible()) {
        return;
    }
    m_load = m_watch.workers().run(
        Lane::Local, this, [id = *m_id](Session& session) { return read(session, id); },
        [this](const Result<Shown>& detail) {
            m_noteBar->setVisible(detail.has_value());
            if (!detail) {
                m_shown.reset();
                states().showFailure("Could not read this alert", detail.error());
            } else if (!m_shown || !looksTheSame(*m_shown, *detail) || m_shown->related != detail->related ||
                       m_shown->delivery != detail->delivery) {
                m_shown = *detail;
                render(*detail);
            }
        });
}

void AlertPane::render(const Shown& detail) {
    const Alert& alert = detail.alert;
    const Finding& finding = alert.finding;
    const QTimeZone& zone = m_watch.zone();
    const bool isResolved = alert.state == AlertState::Closed;

    QVBoxLayout* opening = makeColumn();
    opening->addLayout(makeBadges(alert));
    QLabel* verdict =
        makeParagraph(isResolved ? "This alert is resolved." : finding.advice.verdict, TextStyle::Title);
    verdict->setObjectName("alertVerdict");
    opening->addWidget(verdict);
    opening->addWidget(
        makeParagraph(isResolved ? "It said: " + finding.advice.verdict : finding.advice.nextStep));

    QVBoxLayout* column = rebuild();
    column->addLayout(opening);
    column->addLayout(makeButtons(alert));
    for (const Alert& other : detail.related | std::views::take(mostRelated)) {
        QPushButton* open = makeButton("Open", "openRelated");
        connect(open, &QPushButton::clicked, this, [this, other] { emit relatedChosen(other); });
        auto* banner = new Banner;
        banner->showMessage(Tone::Warning, "Still open", other.finding.advice.verdict);
        banner->addButton(open);
        column->addWidget(banner);
    }
    if (!finding.advice.cause.isEmpty()) {
        column->addWidget(makeSection("Likely cause", makeParagraph(finding.advice.cause)));
    }
    if (detail.delivery) {
        column->addWidget(makeDeliveryView(*detail.delivery, zone));
    }
    if (!detail.evidence.charges.empty() || !detail.evidence.orders.empty()) {
        const bool hasKept = finding.kind == FindingKind::DuplicateCharge && !finding.references.empty();
        column->addWidget(makeSection(
            "Evidence",
            makeChargeComparison(detail.evidence, zone, hasKept ? finding.references.front() : Reference())));
    }

    column->addWidget(makeSection("History", makeHistory(detail, zone)));
}

QLayout* AlertPane::makeButtons(const Alert& alert) {
    QHBoxLayout* row = makeRow();
    const auto add = [&](const QString& label, const QString& name, ButtonKind kind, const auto& action) {
        QPushButton* button = makeButton(label, name, kind);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    QPushButton* nextStep = alert.isOpen() ? makeNextStep(alert) : nullptr;
    if (nextStep) {
        row->addWidget(nextStep);
    }
    const bool hasCustomer = !lookupTextOf(alert.finding).isEmpty();
    if (hasCustomer && (!nextStep || alert.finding.advice.action != NextAction::LookUp)) {
        add(labelOf(NextAction::LookUp), "lookUp", ButtonKind::Secondary,
            [this, text = lookupTextOf(alert.finding)] { emit m_navigator.lookupRequested(text); });
    }
    row->addStretch();
    if (alert.state == AlertState::New) {
        add("Acknowledge", "acknowledge", ButtonKind::Quiet, [this] { change(acknowledgeAlert); });
    }
    if (alert.state == AlertState::Dismissed) {
        add("Reopen", "reopen", ButtonKind::Quiet, [this] { change(reopenAlert); });
    }
    if (alert.isOpen()) {
        add("Dismiss…", "dismiss", ButtonKind::Quiet, [this, alert] {
            askReason(
                "Dismiss alert", alert,
                "It leaves the open alerts and their totals, and comes back only on new evidence. Nothing "
                "changes in the shop or at Paystack.",
                dismissAlert);
        });
    }
    return row;
}

QPushButton* AlertPane::makeNextStep(const Alert& alert) {
    if (alert.finding.kind == FindingKind::DeliveryFailed) {
        return makeDeliveryStep(alert);
    }
    if (alert.finding.advice.action != NextAction::ConfirmDelivery) {
        return makeNextStepButton(alert.finding, m_navigator, ButtonKind::Primary);
    }
    const QString label = labelOf(NextAction::ConfirmDelivery);
    QPushButton* button = makeButton(label, "nextStep", ButtonKind::Primary);
    connect(button, &QPushButton::clicked, this, [this, label, alert] {
        askReason(label, alert,
                  "Confirm only once the customer has what they paid for. This resolves the alert.",
                  confirmDelivery);
    });
    return button;
}

QPushButton* AlertPane::makeDeliveryStep(const Alert& alert) {
    if (!m_shown || !m_shown->delivery) {
        QPushButton* button = makeButton("Show the events", "nextStep", ButtonKind::Primary);
        connect(button, &QPushButton::clicked, this, [this, search = alert.finding.advice.reference.text()] {
            emit m_navigator.inboxRequested(search.isEmpty() ? InboxFilter{WorkState::Failed}
                                                             : InboxFilter{.search = search});
        });
        return button;
    }
    const QString label = labelOf(NextAction::RetryDelivery);
    QPushButton* button = makeButton(label, "nextStep", ButtonKind::Primary);
    connect(button, &QPushButton::clicked, this, [this, label, alert, id = m_shown->delivery->delivery.id] {
        askReason(label, alert, retryDeliveryEffect(),
                  [id](Session& session, AlertId /*alert*/, const QString& reason) {
                      retryDelivery(session, id, reason);
                  });
    });
    return button;
}

void AlertPane::askReason(const QString& action, const Alert& alert, const QString& effect,
                          const Reasoned& work) {
    const auto onThisAlert = [work, id = alert.id](Session& session, const QString& reason) {
        work(session, id, reason);
    };
    (new ReasonDialog(m_watch, action, alert.finding.advice.verdict, effect, onThisAlert, this))->open();
}

void AlertPane::addNote() {
    const QString note = m_note->text().trimmed();
    if (note.isEmpty()) {
        m_note->setFocus();
        return;
    }
    change([note](Session& session, AlertId id) { addAlertNote(session, id, note); },
           [this, note] {
               scrollToEndOnRebuild();
               if (m_note->text().trimmed() == note) {
                   m_note->clear();
               }
           });
}

void AlertPane::change(const std::function<void(Session&, AlertId)>& work,
                       const std::function<void()>& done) {
    if (!m_shown || m_change.isRunning()) {
        return;
    }
    m_change = m_watch.workers().run(
        Lane::Change, this, [work, id = m_shown->alert.id](Session& session) { work(session, id); },
        [this, done](const Result<void>& result) {
            if (result) {
                m_problem->hide();
                done();
            } else {
                m_problem->showFailure("That was not saved", result.error());
            }
            m_watch.noteTriage();
        });
}

} // namespace chargeonce
