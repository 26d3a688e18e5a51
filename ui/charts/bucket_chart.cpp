#include "ui/charts/bucket_chart.h"

#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QAbstractAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QKeyEvent>
#include <QToolTip>

#include <cmath>

namespace chargeonce {
namespace {

void styleAxis(QAbstractAxis* axis, bool hasGrid) {
    QFont font = theme::font(TextStyle::Caption);
    font.setPixelSize(font.pixelSize() - 1);
    axis->setLabelsFont(font);
    axis->setLabelsColor(theme::color(Color::Muted));
    axis->setTruncateLabels(false);
    axis->setLineVisible(false);
    axis->setGridLineVisible(hasGrid);
    axis->setGridLineColor(theme::color(Color::Border));
}

} // namespace

BucketChart::BucketChart() : m_legend(makeRow(nullptr, theme::tightGap + 2)), m_view(new QChartView) {
    setFocusPolicy(Qt::TabFocus);
    m_view->setRenderHint(QPainter::Antialiasing);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_view->viewport()->setMouseTracking(true);
    m_view->viewport()->installEventFilter(this);
    QChart* chart = m_view->chart();
    chart->legend()->hide();
    chart->setBackgroundVisible(false);
    chart->setMargins({});
    chart->layout()->setContentsMargins(0, 0, 0, 0);

    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, theme::tightGap);
    column->addLayout(m_legend);
    column->addWidget(m_view, 1);
    m_states = new StateView(content);
    makeColumn(this)->addWidget(m_states);
}

double BucketChart::roundTop(double value) {
    for (double scale = 1;; scale *= 10) {
        for (const double step : {2, 4, 6, 10}) {
            if (step * scale >= value) {
                return step * scale;
            }
        }
    }
}

void BucketChart::plot(const std::vector<QAbstractSeries*>& plots, QAbstractAxis* times,
                       QAbstractAxis* values, double top) {
    QChart* chart = m_view->chart();
    chart->removeAllSeries();
    qDeleteAll(chart->axes());
    styleAxis(values, true);
    styleAxis(times, false);
    chart->addAxis(values, Qt::AlignLeft);
    chart->addAxis(times, Qt::AlignBottom);
    for (QAbstractSeries* series : plots) {
        chart->addSeries(series);
        series->attachAxis(times);
        series->attachAxis(values);
    }
    values->setRange(0, top);
    times->setRange(-0.5, static_cast<double>(bucketCount()) - 0.5);
    m_states->showContent();
}

void BucketChart::addToLegend(const QColor& color, const QString& text) {
    auto* swatch = new QLabel;
    QPixmap square(theme::gap, theme::gap);
    square.fill(color);
    swatch->setPixmap(square);
    m_legend->addWidget(swatch);
    m_legend->addWidget(makeLabel(text, TextStyle::Muted));
    m_legend->addSpacing(theme::gap);
}

void BucketChart::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        QMetaObject::invokeMethod(this, &BucketChart::redraw, Qt::QueuedConnection);
    }
}

bool BucketChart::eventFilter(QObject* /*watched*/, QEvent* event) {
    const bool isClick = event->type() == QEvent::MouseButtonRelease;
    // The type comes first: other events arrive while the subclass is not yet made.
    if ((!isClick && event->type() != QEvent::MouseMove) || bucketCount() == 0) {
        return event->type() == QEvent::ToolTip;
    }
    const auto* mouse = static_cast<QMouseEvent*>(event);
    pointAt(std::lround(m_view->chart()->mapToValue(mouse->position()).x()));
    if (isClick && mouse->button() == Qt::LeftButton) {
        choose();
    }
    return true;
}

void BucketChart::keyPressEvent(QKeyEvent* event) {
    const long last = std::max(bucketCount() - 1, 0L);
    switch (event->key()) {
    case Qt::Key_Left:
        pointAt(m_pointed ? std::max(*m_pointed - 1, 0L) : last);
        break;
    case Qt::Key_Right:
        pointAt(std::min(m_pointed.value_or(last) + 1, last));
        break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        choose();
        break;
    default:
        QWidget::keyPressEvent(event);
    }
}

std::optional<std::size_t> BucketChart::pointed() const {
    const bool isThere = m_pointed && *m_pointed >= 0 && *m_pointed < bucketCount();
    return isThere ? std::optional(static_cast<std::size_t>(*m_pointed)) : std::nullopt;
}

void BucketChart::pointAt(long position) {
    m_pointed = position;
    const auto bucket = pointed();
    m_view->viewport()->setCursor(bucket && canOpen(*bucket) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!bucket) {
        m_pointed.reset();
        QToolTip::hideText();
        return;
    }
    const QPoint foot = m_view->chart()->mapToPosition({static_cast<double>(position), 0}).toPoint();
    setAccessibleDescription(describe(*bucket));
    QToolTip::showText(m_view->mapToGlobal(foot), plainToolTip(accessibleDescription()), m_view->viewport());
}

void BucketChart::choose() {
    if (const auto bucket = pointed(); bucket && canOpen(*bucket)) {
        open(*bucket);
    }
}

} // namespace chargeonce
