#include "ui/pages/checks_page.h"

#include "models/checks/junit.h"
#include "models/checks/suggestions.h"
#include "models/core/platform.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/lists/export_bar.h"
#include "ui/pages/check_form.h"
#include "ui/pages/check_pane.h"
#include "ui/pages/page_parts.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

#include <QScrollArea>
#include <QStackedWidget>

namespace chargeonce {

ChecksPage::ChecksPage(ShopWatch& watch, Navigator& /*navigator*/)
    : m_watch(watch), m_tabs(new Tabs(labelsWithAll<CheckKind>({}).mid(1), "checkKind")),
      m_formStack(new QStackedWidget),
      m_start(makeButton("Run check", "startCheck", ButtonKind::Primary, "play")),
      m_cancel(makeButton("Cancel", "cancelCheck")), m_notice(new Banner("checkNotice")),
      m_pane(new CheckPane), m_steps(new KeyedTableModel(stepColumns(), watch.zone(), this)),
      m_export(new ExportBar(*m_steps, this)) {
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Checks", "Test a staging integration as it is, before a customer does.")
        ->addWidget(m_tabs);
    QWidget* forms = makeFormColumn();
    page->addWidget(makeListAndDetail(forms, 400, m_pane, 746), 1);
    page->addWidget(m_export);
    if (watch.profile().paystack.mode == Mode::Live) {
        m_tabs->hide();
        forms->hide();
        m_pane->showLiveRefusal();
        return;
    }

    connect(m_tabs, &Tabs::currentChanged, this, &ChecksPage::showChosen);
    connect(m_start, &QPushButton::clicked, this, &ChecksPage::start);
    connect(m_cancel, &QPushButton::clicked, this, [this] { m_run.cancel(); });
    connect(m_pane, &CheckPane::saveRequested, this, &ChecksPage::chooseFile);
    connect(m_pane, &CheckPane::exportRequested, this, &ChecksPage::exportSteps);
    connect(&watch, &ShopWatch::alertsChanged, this, &ChecksPage::suggestCharges);
    connect(&watch, &ShopWatch::recordsChanged, this, &ChecksPage::suggestCharges);
    showChosen();
}

QWidget* ChecksPage::makeFormColumn() {
    for (const auto& name : namesOf(CheckKind{})) {
        auto* form = new CheckForm(name.value, m_watch.profile());
        connect(form, &CheckForm::submitted, this, &ChecksPage::start);
        m_forms[name.value] = form;
        QScrollArea* scroll = makeScrollArea(form);
        scroll->setFocusPolicy(Qt::NoFocus);
        m_formStack->addWidget(scroll);
    }
    QHBoxLayout* buttons = makeRow();
    buttons->addWidget(m_start);
    buttons->addWidget(m_cancel);
    buttons->addStretch(1);
    QVBoxLayout* foot = makeColumn();
    foot->setContentsMargins(theme::pageMargin, theme::wideGap, theme::padding, theme::wideGap);
    foot->addWidget(m_notice);
    foot->addLayout(buttons);

    auto* side = new QWidget;
    QVBoxLayout* column = makeColumn(side, 0);
    column->addWidget(m_formStack, 1);
    column->addWidget(makeDivider());
    column->addLayout(foot);
    return side;
}

CheckKind ChecksPage::kind() const {
    return *valueAt<CheckKind>(m_tabs->current() + 1);
}

void ChecksPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    suggestCharges();
}

void ChecksPage::showChosen() {
    const bool isRunning = m_run.isRunning();
    m_formStack->setCurrentIndex(m_tabs->current());
    setFocusProxy(m_forms.at(kind()));
    m_notice->hide();
    m_export->hideIfEnded();
    m_cancel->setVisible(isRunning);
    if (isRunning) {
        m_cancel->setFocus();
    }
    for (QWidget* control : std::initializer_list<QWidget*>{m_tabs, m_formStack, m_start}) {
        control->setEnabled(!isRunning);
    }
    if (isRunning) {
        m_pane->showRunning(kind(), {});
    } else if (m_reports.contains(kind())) {
        m_pane->showReport(m_reports.at(kind()), m_watch.zone());
    } else {
        m_pane->showPlan(kind());
    }
    suggestCharges();
}

void ChecksPage::suggestCharges() {
    CheckForm* form = m_forms.at(CheckKind::Webhook);
    if (form->isVisible() && !m_suggestion.isRunning()) {
        m_suggestion = m_watch.workers().run(
            Lane::Network, this, [](Session& session) { return suggestWebhookCharges(session); },
            [form](const Result<std::vector<Charge>>& charges) { form->suggest(charges); });
    }
}

void ChecksPage::start() {
    if (m_run.isRunning()) {
        return;
    }
    const auto request = attempt([this] { return m_forms.at(kind())->request(); });
    if (!request) {
        m_notice->showFailure({}, request.error());
        return;
    }
    const auto check = [setup = m_watch.workers().setup(), request = *request](JobContext& context) {
        Session session(setup);
        session.cancellation().follow(context.cancellation.token());
        return runCheck(session, request, context.progress);
    };
    m_run = m_pool.run(
        this, check, [this, ran = kind()](const Result<CheckReport>& report) { finish(ran, report); },
        [this](const QString& activity) { m_pane->showRunning(kind(), activity); });
    showChosen();
}

void ChecksPage::finish(CheckKind kind, const Result<CheckReport>& report) {
    m_reports[kind] = report.value_or(plannedCheck(kind));
    if (!report) {
        m_reports[kind].failure = report.error();
    }
    const bool hadFocus = m_cancel->hasFocus();
    showChosen();
    if (hadFocus) {
        m_pane->setFocus();
    }
    m_watch.refresh();
}

void ChecksPage::chooseFile() {
    const auto save = [this, xml = junitXml(m_reports.at(kind()))](const QString& path) {
        m_pool.run(
            this, [path, xml](JobContext& /*context*/) { writePrivateFile(path, xml); },
            [this, path](const Result<void>& saved) {
                if (saved) {
                    m_notice->showMessage(Tone::Good, "Saved", path);
                } else {
                    m_notice->showFailure("Not saved", saved.error());
                }
            });
    };
    askWhereToSave(this, "Save as JUnit XML", fill("check-%1", codeOf(kind())), {FileType{"XML", "xml"}},
                   save);
}

void ChecksPage::exportSteps() {
    m_steps->setRows(stepRows(m_reports.at(kind())));
    m_export->chooseFile(fill("%1 check", labelOf(kind())));
}

} // namespace chargeonce
