#include "ui/recovery/outages_view.h"

#include "models/core/collections.h"
#include "models/items/indented_json.h"
#include "models/paystack/webhook_event.h"
#include "models/replay/endpoint_health.h"
#include "models/replay/run_rows.h"
#include "models/replay/shop_endpoint.h"
#include "models/replay/webhook_sender.h"
#include "ui/evidence/facts.h"
#include "ui/lists/list_panel.h"
#include "ui/lists/repair_bar.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/detail_pane.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"
#include "ui/widgets/tabs.h"

#include <ranges>

namespace chargeonce {

/// One webhook's payload, and the shop's reply to it.
class ReplyPane : public DetailPane {
public:
    explicit ReplyPane(ShopWatch& watch) : DetailPane("The shop's reply", theme::padding), m_watch(watch) {
        connect(&states(), &StateView::retryRequested, this,
                [this] { showReply(std::exchange(m_shown, {})); });
    }

    void clear() {
        m_job.abandon();
        m_shown = {};
        stepAside();
    }

    void showReply(const PaystackEventId& id) {
        if (std::exchange(m_shown, id) == id) {
            return;
        }
        show();
        states().showLoading("Asking Paystack");
        m_job = m_watch.workers().run(
            Lane::Network, this,
            [id](Session& session) { return WebhookHistory(session.paystack()).fetch(id); },
            [this](const Result<std::optional<SentWebhook>>& event) {
                if (!event) {
                    states().showFailure("Could not read the event", event.error());
                } else if (!*event) {
                    states().showEmpty(theme::icon("search"), "Paystack no longer has this event");
                } else {
                    fillWith(**event);
                }
            });
    }

private:
    void fillWith(const SentWebhook& event) {
        QVBoxLayout* column = rebuild();
        column->addWidget(makeParagraph(event.name, TextStyle::Heading));
        auto* facts = new Facts(m_watch.zone());
        facts->add("Reference", attempt([&] {
                                    return parseWebhookEvent(event.payload).reference.text();
                                }).value_or(QString()),
                   TextStyle::Mono);
        facts->add("At Paystack", fill("%1 · %2", event.status, event.answerText()));
        facts->add("Sent to", displayedUrl(QUrl(event.url)));
        column->addWidget(facts);
        column->addWidget(
            makeSection("The shop's reply", makeCodeView(masked(event.reply), "Reply", "shopReply")));
        column->addWidget(makeSection(
            "Payload", makeCodeView(indentedJson(masked(event.payload)), "Payload", "sentPayload")));
    }

    ShopWatch& m_watch;
    PaystackEventId m_shown;
    LatestJob m_job;
};

namespace {

constexpr std::size_t mostOutagesShown = 3;
constexpr std::size_t latestShown = 100;

} // namespace

OutagesView::OutagesView(ShopWatch& watch)
    : m_watch(watch), m_outages(makeColumn()), m_which(new Tabs({"Not accepted", "Latest"}, "whichReplies")),
      m_list(new ListPanel(watch.workers(), sentWebhookColumns(), "sent webhook")),
      m_pane(new ReplyPane(watch)) {
    QPushButton* replay = makeButton("Replay selected…", "replayEvents");
    QPushButton* refresh = makeButton("Read again", "readOutages", ButtonKind::Secondary, "refresh");
    replay->setEnabled(false);
    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, 0);
    addFilterRow(column)->addLayout(m_outages, 1);
    QHBoxLayout* tools = addFilterRow(column);
    tools->addWidget(m_which);
    tools->addStretch();
    tools->addWidget(replay);
    tools->addWidget(refresh);
    column->addWidget(makeListAndDetail(m_list, 740, m_pane, 406), 1);
    m_states = new StateView(content);
    makeColumn(this, 0)->addWidget(m_states);
    setFocusProxy(m_list->table());
    m_list->setEmptyState(
        {theme::icon("bolt"), "No webhooks to show", "Paystack's record has none for this list."});

    const auto eventOf = [](const TableRow& row) { return std::any_cast<SentWebhook>(row.record); };
    const QItemSelectionModel* selection = m_list->table()->selectionModel();
    connect(selection, &QItemSelectionModel::selectionChanged, replay,
            [replay, selection] { replay->setEnabled(selection->hasSelection()); });
    connect(replay, &QPushButton::clicked, this, [this, eventOf] {
        emit repairRequested({.events = pluck(selectedRowsOf(*m_list->table()), eventOf)});
    });
    connect(m_list->table(), &RecordTable::rowChosen, this,
            [this, eventOf](const TableRow& row) { m_pane->showReply(eventOf(row).id); });
    connect(m_list, &ListPanel::cameUpEmpty, m_pane, &ReplyPane::clear);
    connect(m_which, &Tabs::currentChanged, this, &OutagesView::showList);
    connect(refresh, &QPushButton::clicked, this, &OutagesView::read);
    connect(m_states, &StateView::retryRequested, this, &OutagesView::read);
    connect(&watch, &ShopWatch::repaired, this, [this] { m_readAt = {}; });
}

void OutagesView::showEvent(QShowEvent* /*event*/) {
    if (!m_job.isRunning() && currentTime() - m_readAt > 1min) {
        read();
    }
}

void OutagesView::read() {
    using Answer = std::pair<EndpointRecord, HistoryExtract>;
    m_states->showLoading("Reading Paystack's record of the shop's replies");
    m_job = m_pool.run(
        this,
        [setup = m_watch.workers().setup()](JobContext& context) {
            Session session(setup);
            session.cancellation().follow(context.cancellation.token());
            return Answer{
                readEndpointRecord(session),
                ShopEndpoint(session.paystack(), session.profile().webhooks.endpoint).list({}, latestShown)};
        },
        [this](const Result<Answer>& answer) {
            if (!answer && answer.error().kind() == FailureKind::Refused) {
                m_states->showEmpty(
                    theme::icon(Tone::Warning), "The shop's replies cannot be checked",
                    answer.error().message() +
                        " You can still repair any period under Repair: ChargeOnce then signs the events.");
            } else if (!answer) {
                m_states->showFailure("Could not read Paystack's webhook history", answer.error());
            } else {
                m_readAt = currentTime();
                m_failed = answer->first.undelivered.events;
                m_latest = answer->second.events;
                showOutages(answer->first);
                showList();
                m_states->showContent();
            }
        });
}

void OutagesView::showOutages(const EndpointRecord& record) {
    const QTimeZone& zone = m_watch.zone();
    clearLayout(m_outages);
    ButtonKind kind = ButtonKind::Primary;
    for (const Outage& outage : record.outages | std::views::take(mostOutagesShown)) {
        auto* banner = new Banner("outageWindow");
        QPushButton* repair =
            makeButton("Repair this window", "repairWindow", std::exchange(kind, ButtonKind::Secondary));
        const RepairSelection selection{.period = outage.window,
                                        .eventName =
                                            outage.events > outage.payments ? everyEvent : paymentEvent};
        connect(repair, &QPushButton::clicked, this, [this, selection] { emit repairRequested(selection); });
        banner->addButton(repair);
        m_outages->addWidget(banner);
        banner->showMessage(Tone::Danger,
                            fill("Outage from %1 to %2", localText(outage.window.from, zone),
                                 localText(outage.window.to, zone)),
                            fill("The shop did not accept %1 (%2), %3 of them for payments.",
                                 counted(outage.events, "webhook"), outage.answers,
                                 groupedText(outage.payments)));
    }
    QStringList notes{fill("Paystack's record since %1, read at %2.", dayText(record.period.from, zone),
                           localText(m_readAt, zone))};
    if (record.outages.empty()) {
        notes.append("It shows no outage. A handler can still answer 200 and do nothing; Alerts shows that.");
    } else if (record.outages.size() > mostOutagesShown) {
        notes.append(fill(
            "It has %1 too.",
            counted(static_cast<std::int64_t>(record.outages.size() - mostOutagesShown), "earlier outage")));
    }
    if (!record.undelivered.isComplete) {
        notes.append("Only the newest failures were read, so an outage may have begun earlier.");
    }
    if (!record.caveat.isEmpty()) {
        notes.append(record.caveat);
    }
    m_outages->addWidget(makeParagraph(notes.join(' '), TextStyle::Muted));
    m_which->setLabel(0, "Not accepted  " + groupedText(std::ssize(m_failed)));
}

void OutagesView::showList() {
    m_pane->clear();
    m_list->setReader(sentWebhookReader(m_which->current() == 0 ? m_failed : m_latest));
}

} // namespace chargeonce
