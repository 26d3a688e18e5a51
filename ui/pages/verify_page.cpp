#include "ui/pages/verify_page.h"

#include "models/jobs/verify_batch.h"
#include "ui/lists/record_table.h"
#include "ui/pages/page_parts.h"
#include "ui/pages/verification_pane.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QProgressBar>

namespace chargeonce {

VerifyPage::VerifyPage(ShopWatch& watch, Navigator& navigator)
    : m_batch(new VerifyBatch(watch.workers(), this)),
      m_model(new KeyedTableModel(VerifyBatch::columns(), watch.zone(), this)),
      m_table(new RecordTable(*m_model, "verifyList", theme::rowHeight)), m_input(new QPlainTextEdit),
      m_start(makeButton("Verify", "startVerify", ButtonKind::Primary, "shield")),
      m_cancel(makeButton("Cancel", "cancelVerify")), m_progress(makeProgressBar("References verified")),
      m_summary(makeParagraph({}, TextStyle::Caption)), m_problem(new Banner("verifyProblem")),
      m_pane(new VerificationPane(navigator)) {
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Verify", "Paystack's own record beside the shop's order, both read now.");
    page->addWidget(makeListAndDetail(makeInputColumn(), 400, m_pane, 746), 1);
    setFocusProxy(m_input);

    connect(m_start, &QPushButton::clicked, this, &VerifyPage::start);
    connect(m_cancel, &QPushButton::clicked, m_batch, &VerifyBatch::stop);
    connect(m_batch, &VerifyBatch::changed, this, &VerifyPage::showProgress);
    connect(m_table, &RecordTable::rowChosen, this, [this](const TableRow& row) {
        m_chosen = std::any_cast<std::size_t>(row.record);
        m_pane->showEntry(m_batch->entries().at(m_chosen), m_batch->isRunning());
    });
    connect(m_pane, &VerificationPane::retryRequested, this, &VerifyPage::repeatChosen);
    connect(&watch, &ShopWatch::repaired, this, &VerifyPage::repeatChosen);
    showProgress();
    connect(&navigator, &Navigator::verifyRequested, this, [this, &navigator](const Reference& reference) {
        verifyOne(reference);
        emit navigator.pageRequested(this);
    });
}

QWidget* VerifyPage::makeInputColumn() {
    m_input->setObjectName("references");
    m_input->setAccessibleName("References to verify");
    m_input->setPlaceholderText("One reference, or a pasted list");
    m_input->setFont(theme::font(TextStyle::Mono));
    m_input->setTabChangesFocus(true);
    m_input->setFixedHeight(84);
    m_input->installEventFilter(this);
    m_table->setAccessibleName("Results");

    QHBoxLayout* buttons = makeRow();
    buttons->addWidget(m_start);
    buttons->addWidget(m_cancel);
    buttons->addWidget(m_summary, 1);
    buttons->addWidget(m_table->makeExportButton());
    QVBoxLayout* form = makeColumn(nullptr, theme::gap, theme::padding);
    form->setContentsMargins(theme::pageMargin, theme::padding, theme::padding, theme::padding);
    form->addWidget(m_input);
    form->addLayout(buttons);
    form->addWidget(m_progress);
    form->addWidget(m_problem);

    auto* side = new QWidget;
    QVBoxLayout* column = makeColumn(side, 0);
    column->addLayout(form);
    column->addWidget(m_table, 1);
    column->addWidget(m_table->exportBar());
    return side;
}

void VerifyPage::verifyOne(const Reference& reference) {
    m_input->setPlainText(reference.text());
    m_input->selectAll();
    verify({reference});
}

void VerifyPage::start() {
    const auto references = attempt([this] { return splitReferences(m_input->toPlainText()); });
    if (!references) {
        m_problem->showFailure({}, references.error());
    } else if (references->empty()) {
        m_problem->showMessage(Tone::Warning, {}, "Enter a Paystack reference first.");
    } else {
        verify(*references);
    }
}

void VerifyPage::verify(const std::vector<Reference>& references) {
    m_problem->hide();
    m_pane->forget();
    m_table->startOver();
    m_batch->start(references);
}

void VerifyPage::repeatChosen() {
    m_batch->repeat(m_chosen);
}

void VerifyPage::showProgress() {
    const bool isRunning = m_batch->isRunning();
    const std::size_t total = m_batch->entries().size();
    m_model->setRows(m_batch->rows());
    m_table->horizontalHeader()->setHidden(total == 0);
    m_cancel->setVisible(isRunning);
    m_progress->setVisible(isRunning && total > 1);
    m_progress->setMaximum(static_cast<int>(total));
    m_progress->setValue(static_cast<int>(m_batch->triedCount()));
    if (total <= 1) {
        m_summary->clear();
    } else {
        m_summary->setText(isRunning ? fill("%1 of %2", m_batch->triedCount(), total) : m_batch->summary());
    }
}

bool VerifyPage::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress) {
        return false;
    }
    const auto* press = static_cast<QKeyEvent*>(event);
    const bool isEnter = press->key() == Qt::Key_Return || press->key() == Qt::Key_Enter;
    if (!isEnter || press->modifiers().testFlag(Qt::ShiftModifier)) {
        return false;
    }
    start();
    return true;
}

} // namespace chargeonce
