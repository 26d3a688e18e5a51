#include "ui/recovery/workbench_view.h"

#include "models/paystack/webhook_event.h"
#include "models/replay/webhook_sender.h"
#include "models/replay/workbench.h"
#include "ui/evidence/facts.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/detail_pane.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>

namespace chargeonce {
namespace {

constexpr qsizetype longestBodyShown = 4000;

QString responseText(const PostResult& result) {
    if (!result.response) {
        return result.response.error().message();
    }
    QStringList lines{fill("HTTP %1 in %2 ms", result.response->status, result.took / 1ms)};
    for (const auto& [name, value] : result.response->headers) {
        lines.append(name + ": " + value);
    }
    return lines.join('\n') + "\n\n" + masked(result.response->body).left(longestBodyShown);
}

} // namespace

class TrialPane : public DetailPane {
public:
    TrialPane() : DetailPane("Request and responses", theme::padding) {
        states().showEmpty(theme::icon("flask"), "Nothing sent yet",
                           "The request, each response and the effect on the order appear here.");
    }

    using DetailPane::states;

    void showTrial(const Trial& trial) {
        std::map<QString, int> tally;
        QStringList responses;
        for (const PostResult& result : trial.results) {
            ++tally[result.response ? fill("HTTP %1", result.response->status) : "no answer"];
            responses.append(fill("── %1 ──\n%2", responses.size() + 1, responseText(result)));
        }
        QStringList answers;
        for (const auto& [answer, count] : tally) {
            answers.append(fill("%1 × %2", count, answer));
        }
        QVBoxLayout* column = rebuild();
        column->addWidget(makeParagraph(answers.join(", "), TextStyle::Heading));
        column->addWidget(makeParagraph(trial.effect));
        column->addWidget(
            makeSection("Responses", makeCodeView(responses.join("\n\n"), "Responses", "responses")));
        column->addWidget(makeSection("Request", makeCodeView(trial.request, "Request", "request")));
        scrollToTop();
    }
};

WorkbenchView::WorkbenchView(ShopWatch& watch)
    : m_watch(watch),
      m_reference(makeField("Reference", "draftReference", "Start from a reference's payment")),
      m_payload(new QPlainTextEdit), m_copies(makeChoice("Copies", "copies")),
      m_send(makeButton("Sign and send", "sendPayload", ButtonKind::Primary, "bolt")),
      m_notice(new Banner("workbenchNotice")), m_pane(new TrialPane) {
    m_payload->setObjectName("payload");
    m_payload->setAccessibleName("Payload");
    m_payload->setPlaceholderText(R"({"event": "charge.success", "data": {…}})");
    m_payload->setFont(theme::font(TextStyle::Mono));
    m_payload->setTabChangesFocus(true);
    for (const int copies : {1, 2, 5, 20, maxCopiesAtOnce}) {
        m_copies->addItem(copies == 1 ? "Once" : fill("%1 at once", copies), copies);
    }
    QPushButton* load = makeButton("Load", "loadPayload");
    QPushButton* curl = makeButton("Copy as curl", "copyCurl", ButtonKind::Secondary, "copy");
    const QUrl& endpoint = watch.profile().webhooks.endpoint;

    QHBoxLayout* source = makeRow();
    source->addWidget(m_reference, 1);
    source->addWidget(load);
    QHBoxLayout* actions = makeRow();
    actions->addWidget(m_send);
    actions->addWidget(m_copies);
    actions->addStretch();
    actions->addWidget(curl);
    auto* editor = new QWidget;
    QVBoxLayout* column = makeColumn(editor);
    column->setContentsMargins(theme::pageMargin, theme::padding, theme::padding, theme::padding);
    column->addLayout(source);
    column->addWidget(m_payload, 1);
    column->addWidget(makeParagraph(
        endpoint.isEmpty() ? "The profile has no webhooks.endpoint to send to."
                           : fill("Sent as it is to %1. It may change the order.", displayedUrl(endpoint)),
        TextStyle::Caption));
    column->addWidget(m_notice);
    column->addLayout(actions);
    auto* states = new StateView(makeListAndDetail(editor, 573, m_pane, 573));
    makeColumn(this, 0)->addWidget(states);
    setFocusProxy(m_reference);
    if (watch.profile().paystack.mode == Mode::Test) {
        states->showContent();
    } else {
        states->showEmpty(theme::icon("shield"), "The workbench is for test mode",
                          "It sends whatever it is given, so it never runs against a live shop.");
    }

    connect(load, &QPushButton::clicked, this, &WorkbenchView::load);
    connect(m_reference, &QLineEdit::returnPressed, this, &WorkbenchView::load);
    connect(m_send, &QPushButton::clicked, this, &WorkbenchView::send);
    connect(&m_pane->states(), &StateView::retryRequested, this, &WorkbenchView::send);
    connect(curl, &QPushButton::clicked, this, &WorkbenchView::copyAsCurl);
    connect(m_payload, &QPlainTextEdit::textChanged, m_notice, &QWidget::hide);
}

void WorkbenchView::load() {
    m_load = m_watch.workers().run(
        Lane::Network, this,
        [reference = Reference(m_reference->text().trimmed())](Session& session) {
            return draftPayload(session, reference);
        },
        [this](const Result<QByteArray>& payload) {
            if (payload) {
                // Unlike setPlainText, this can be undone.
                m_payload->selectAll();
                m_payload->insertPlainText(*payload);
                m_payload->moveCursor(QTextCursor::Start);
            } else {
                m_notice->showFailure({}, payload.error());
            }
        });
}

void WorkbenchView::send() {
    m_send->setEnabled(false);
    m_pane->states().showLoading("Sending, then watching the order");
    m_watch.workers().run(
        Lane::Change, this,
        [payload = m_payload->toPlainText().toUtf8(), copies = m_copies->currentData().toInt()](
            Session& session) { return sendPayload(session, payload, copies); },
        [this](const Result<Trial>& trial) {
            m_send->setEnabled(true);
            if (trial) {
                m_pane->showTrial(*trial);
                m_watch.noteRepair();
            } else {
                m_pane->states().showFailure("It did not finish", trial.error());
            }
        });
}

void WorkbenchView::copyAsCurl() {
    const Setup& setup = m_watch.workers().setup();
    const auto command = attempt([&] { return curlCommand(setup, m_payload->toPlainText().toUtf8()); });
    if (!command) {
        m_notice->showFailure({}, command.error());
        return;
    }
    QApplication::clipboard()->setText(*command);
    m_notice->showMessage(Tone::Good, "Copied",
                          setup.credentials.webhookSecret.isEmpty()
                              ? "It holds this payload's signature, and no secret."
                              : "It holds this payload's signatures, good for 5 minutes, and no secret.");
}

} // namespace chargeonce
