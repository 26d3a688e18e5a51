#include "ui/widgets/state_view.h"

#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

#include <QProgressBar>

namespace chargeonce {

QProgressBar* makeProgressBar(const QString& accessibleName) {
    auto* bar = new QProgressBar;
    bar->setRange(0, 0);
    bar->setTextVisible(false);
    bar->setAccessibleName(accessibleName);
    return bar;
}

StateView::StateView(QWidget* content)
    : m_glyph(new Glyph({}, 2 * theme::iconSize)), m_title(makeParagraph({}, TextStyle::Heading)),
      m_detail(makeParagraph({}, TextStyle::Muted)), m_progress(makeProgressBar("Loading")),
      m_retry(makeButton("Try again", "retry")) {
    m_title->setAlignment(Qt::AlignCenter);
    m_detail->setAlignment(Qt::AlignCenter);
    m_progress->setFixedWidth(160);
    connect(m_retry, &QPushButton::clicked, this, &StateView::retryRequested);

    auto* words = new QWidget;
    words->setMaximumWidth(440);
    QVBoxLayout* column = makeColumn(words);
    column->addStretch(4);
    column->addWidget(m_glyph, 0, Qt::AlignHCenter);
    column->addWidget(m_title);
    column->addWidget(m_detail);
    column->addSpacing(theme::tightGap);
    column->addWidget(m_progress, 0, Qt::AlignHCenter);
    column->addWidget(m_retry, 0, Qt::AlignHCenter);
    column->addStretch(5);

    auto* state = new QWidget;
    QHBoxLayout* row = makeRow(state, 0, theme::padding);
    row->addStretch();
    row->addWidget(words, 1);
    row->addStretch();
    addWidget(content);
    addWidget(state);
}

void StateView::showContent() {
    setCurrentIndex(0);
}

void StateView::showLoading(const QString& title, const QString& detail) {
    showState({}, title, detail);
    m_progress->show();
}

void StateView::showEmpty(const QIcon& icon, const QString& title, const QString& detail) {
    showState(icon, title, detail);
}

void StateView::showFailure(const QString& title, const Failure& failure) {
    showState(theme::icon(Tone::Danger), title, failure.message());
    m_retry->show();
}

void StateView::showState(const QIcon& icon, const QString& title, const QString& detail) {
    m_glyph->setIcon(icon);
    m_glyph->setHidden(icon.isNull());
    m_title->setText(title);
    m_title->setHidden(title.isEmpty());
    m_detail->setText(detail);
    m_detail->setHidden(detail.isEmpty());
    m_progress->hide();
    m_retry->hide();
    setCurrentIndex(1);
}

} // namespace chargeonce
