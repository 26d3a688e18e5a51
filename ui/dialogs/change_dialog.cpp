#include "ui/dialogs/change_dialog.h"

#include "ui/evidence/facts.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QProgressBar>
#include <QScreen>
#include <QScrollArea>
#include <QTimer>

namespace chargeonce {
namespace {

constexpr int contentWidth = 540;
constexpr int tallestContent = 440;

/// Dims the window behind the dialog.
QWidget* makeScrim(QWidget* window) {
    auto* scrim = new QFrame(window);
    scrim->setProperty("role", "scrim");
    scrim->resize(window->screen()->virtualSize());
    scrim->show();
    return scrim;
}

} // namespace

ChangeDialog::ChangeDialog(ShopWatch& watch, const QString& action, QWidget* parent)
    : QDialog(parent), m_watch(watch), m_banner(new Banner("outcome")), m_content(new QWidget),
      m_body(makeColumn(nullptr, theme::wideGap)), m_progress(makeProgressBar("Working")),
      m_reason(makeField("Reason", "reason", "Kept in the audit log, with your name")),
      m_reasonSection(makeSection("Reason", m_reason)), m_typedRow(makeRow(nullptr, theme::padding)),
      m_buttons(makeRow()), m_close(makeButton("Cancel", "close")),
      m_confirm(makeButton(action, "confirm", ButtonKind::Primary)), m_scrim(makeScrim(parent->window())) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(action);

    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeLabel(action, TextStyle::Title), 1);
    if (watch.profile().paystack.mode == Mode::Live) {
        heading->addWidget(new Badge("Live shop", Tone::Danger));
    }
    QVBoxLayout* content = makeColumn(m_content, theme::wideGap);
    content->addWidget(m_banner);
    content->addLayout(m_body);
    m_scroll = makeScrollArea(m_content);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    m_buttons->addStretch();
    m_buttons->addWidget(m_close);
    m_buttons->addWidget(m_confirm);

    QVBoxLayout* column = makeColumn(this, theme::padding, theme::pageMargin);
    column->setSizeConstraint(QLayout::SetFixedSize);
    column->addLayout(heading);
    column->addWidget(m_scroll);
    column->addWidget(m_progress);
    column->addWidget(m_reasonSection);
    column->addLayout(m_typedRow);
    column->addLayout(m_buttons);

    connect(m_reason, &QLineEdit::textChanged, this, &ChangeDialog::updateConfirm);
    connect(m_reason, &QLineEdit::returnPressed, m_confirm, &QPushButton::click);
    connect(m_close, &QPushButton::clicked, this, &ChangeDialog::reject);
    connect(m_confirm, &QPushButton::clicked, this, [this] {
        setStage(Stage::Changing);
        confirm(m_reason->text().trimmed());
    });
}

ChangeDialog::~ChangeDialog() {
    if (m_scrim) {
        m_scrim->deleteLater();
    }
}

void ChangeDialog::resizeEvent(QResizeEvent* event) {
    QDialog::resizeEvent(event);
    // It grows when its preview arrives, and would otherwise push its buttons off a small screen.
    move(parentWidget()->window()->geometry().center() - rect().center());
}

void ChangeDialog::reject() {
    if (m_stage != Stage::Changing) {
        QDialog::reject();
    }
}

void ChangeDialog::setStage(Stage stage) {
    m_stage = stage;
    m_progress->setVisible(stage == Stage::Checking || stage == Stage::Changing);
    m_reasonSection->setVisible(stage == Stage::Asking || stage == Stage::Changing);
    m_reason->setEnabled(stage == Stage::Asking);
    for (const auto& [field, accepts] : m_typed) {
        field->setEnabled(stage == Stage::Asking);
        field->parentWidget()->setVisible(stage != Stage::Over);
    }
    m_confirm->setVisible(stage != Stage::Over);
    m_close->setEnabled(stage != Stage::Changing);
    m_close->setText(stage == Stage::Over ? "Close" : "Cancel");
    updateConfirm();
    if (stage == Stage::Asking) {
        m_reason->setFocus();
    } else if (stage == Stage::Over) {

        m_close->setFocus();
    }
    fitContent();
    // Widgets just added to a visible dialog are shown, and so measured, only on the next turn.
    QTimer::singleShot(0, this, &ChangeDialog::fitContent);
}

void ChangeDialog::showChecking(const QString& subject) {
    m_banner->showMessage(Tone::Neutral, "Checking first",
                          fill("Reading %1 from Paystack and the shop. Nothing is changed yet.", subject));
    setStage(Stage::Checking);
}

QLineEdit* ChangeDialog::askToType(const QString& title, const QString& name,
                                   std::function<bool(const QString&)> accepts) {
    QLineEdit* field = makeField(title, name);
    m_typedRow->addWidget(makeSection(title, field), 1);
    setTabOrder(m_typed.empty() ? m_reason : m_typed.back().first, field);
    m_typed.emplace_back(field, std::move(accepts));
    connect(field, &QLineEdit::textChanged, this, &ChangeDialog::updateConfirm);
    connect(field, &QLineEdit::returnPressed, m_confirm, &QPushButton::click);
    return field;
}

void ChangeDialog::addClosingButton(QPushButton* button) {
    m_buttons->addWidget(button);
}

void ChangeDialog::addWarnings(const QStringList& warnings) {
    if (!warnings.isEmpty()) {
        auto* banner = new Banner("warnings");
        banner->showMessage(Tone::Warning, {}, warnings.join("\n"));
        m_body->addWidget(banner);
    }
}

void ChangeDialog::addSteps(const QString& title, const QStringList& steps) {
    if (steps.isEmpty()) {
        return;
    }
    auto* list = new QWidget;
    QVBoxLayout* column = makeColumn(list, theme::tightGap);
    for (const QString& step : steps) {
        QLabel* number = makeLabel(fill("%1.", column->count() + 1), TextStyle::Muted);
        number->setFixedWidth(theme::iconSize);
        QHBoxLayout* row = makeRow(nullptr, theme::tightGap);
        row->addWidget(number, 0, Qt::AlignTop);
        row->addWidget(makeParagraph(step), 1);
        column->addLayout(row);
    }
    m_body->addWidget(makeSection(title, list));
}

void ChangeDialog::showUnfinished(const Failure& failure) {
    const bool isUnknown = failure.kind() == FailureKind::OutcomeUnknown;
    m_banner->showFailure(isUnknown ? "The outcome is unknown" : "It did not finish", failure);
}

void ChangeDialog::updateConfirm() {
    const bool isTyped =
        std::ranges::all_of(m_typed, [](const auto& typed) { return typed.second(typed.first->text()); });
    m_confirm->setEnabled(m_stage == Stage::Asking && isTyped && !m_reason->text().trimmed().isEmpty());
}

void ChangeDialog::fitContent() {
    m_scroll->setFixedSize(contentWidth,
                           std::clamp(m_content->heightForWidth(contentWidth), 0, tallestContent));
}

} // namespace chargeonce
