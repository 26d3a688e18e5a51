#include "ui/charts/key_chart.h"

#include "models/items/table_row.h"
#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QAreaSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QHelpEvent>
#include <QLineSeries>
#include <QStackedBarSeries>
#include <QToolTip>

#include <cmath>

namespace chargeonce {
namespace {

using Plots = std::vector<QAbstractSeries*>;

QString percentText(double share) {
    return QString::number(100 * share, 'f', 1) + u'%';
}

QString countsText(const KeyCounts& counts) {
    QString text = fill("%1 · %2 %3", counted(counts.hits, "hit"), groupedText(counts.misses),
                        counts.misses == 1 ? "miss" : "misses");
    if (counts.conflicts > 0) {
        text += " · " + counted(counts.conflicts, "conflict");
    }
    return counts.mismatches > 0 ? text + fill(" · %1 mismatched", groupedText(counts.mismatches)) : text;
}

/// The next round number from `value` up that halves into a whole one.
double roundTop(double value) {
    for (double scale = 1;; scale *= 10) {
        for (const double step : {2, 4, 6, 10}) {
            if (step * scale >= value) {
                return step * scale;
            }
        }
    }
}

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

QAbstractSeries* makeRateRun(const QList<QPointF>& points) {
    auto* line = new QLineSeries;
    line->replace(points);
    line->setPen(QPen(theme::color(Color::AccentFill), 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    line->setPointsVisible(points.size() == 1);
    return line;
}

QAbstractSeries* makeRateWash(const QList<QPointF>& points) {
    auto* area = new QAreaSeries;
    auto* upper = new QLineSeries(area);
    upper->replace(points);
    area->setUpperSeries(upper);
    QColor wash = theme::color(Color::AccentFill);
    wash.setAlphaF(0.12F);
    area->setBrush(wash);
    area->setPen(QPen(Qt::transparent));
    return area;
}

Plots plotRate(const KeySeries& series, double& highest) {
    Plots plots;
    QList<QPointF> run;
    const auto endRun = [&] {
        if (!run.isEmpty()) {
            plots.insert(plots.end(), {makeRateWash(run), makeRateRun(run)});
            run.clear();
        }
    };
    double position = 0;
    for (const KeyBucket& bucket : series.buckets) {
        if (const auto rate = bucket.counts ? bucket.counts->hitRate() : std::nullopt) {
            run.append({position, 100 * *rate});
            highest = std::max(highest, 100 * *rate);
        } else {
            endRun();
        }
        ++position;
    }
    endRun();
    return plots;
}

Plots plotCounts(const KeySeries& series, double& highest) {
    auto* misses = new QBarSet("Misses");
    auto* hits = new QBarSet("Hits");
    for (const KeyBucket& bucket : series.buckets) {
        const KeyCounts counts = bucket.counts.value_or(KeyCounts{});
        misses->append(static_cast<double>(counts.misses));
        hits->append(static_cast<double>(counts.hits));
        highest = std::max(highest, static_cast<double>(counts.hits + counts.misses));
    }
    auto* bars = new QStackedBarSeries;
    bars->setBarWidth(0.7);
    for (const auto& [set, role] :
         {std::pair(misses, Color::StrongBorder), std::pair(hits, Color::AccentFill)}) {
        set->setColor(theme::color(role));
        set->setPen(QPen(Qt::transparent));
        bars->append(set);
    }
    return {bars};
}

} // namespace

QString needsGatewayText() {
    return "Hit rates need the gateway: they count requests that carry an idempotency key, and none of this "
           "shop's has passed through it.";
}

KeyChart::KeyChart(Kind kind, const QTimeZone& zone)
    : m_kind(kind), m_zone(zone), m_summary(makeElidedLabel({}, TextStyle::Muted)), m_view(new QChartView) {
    setObjectName(kind == Kind::HitRate ? "hitRateChart" : "hitsChart");
    m_view->setRenderHint(QPainter::Antialiasing);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_view->viewport()->installEventFilter(this);
    QChart* chart = m_view->chart();
    chart->legend()->hide();
    chart->setBackgroundVisible(false);
    chart->setMargins({});
    chart->layout()->setContentsMargins(0, 0, 0, 0);

    auto* content = new QWidget;
    QHBoxLayout* heading = makeRow(nullptr, theme::tightGap);
    heading->addWidget(m_summary, 1);
    if (kind == Kind::HitsAndMisses) {
        heading->addWidget(new Glyph(theme::icon("dot", Color::AccentFill)));
        heading->addWidget(makeLabel("Hits", TextStyle::Caption));
        heading->addWidget(new Glyph(theme::icon("dot", Color::StrongBorder)));
        heading->addWidget(makeLabel("Misses", TextStyle::Caption));
    }
    QVBoxLayout* column = makeColumn(content, theme::tightGap);
    column->addLayout(heading);
    column->addWidget(m_view, 1);
    m_states = new StateView(content);
    m_states->showLoading({});
    connect(m_states, &StateView::retryRequested, this, &KeyChart::retryRequested);
    makeColumn(this)->addWidget(m_states);
}

void KeyChart::setSeries(const KeySeries& series) {
    if (m_series != series) {
        m_series = series;
        redraw();
    }
}

void KeyChart::showNeedsGateway() {
    m_series.reset();
    m_states->showEmpty(theme::icon("chart"), {}, needsGatewayText());
}

void KeyChart::showFailure(const Failure& failure) {
    m_series.reset();
    m_states->showFailure({}, failure);
}

void KeyChart::redraw() {
    if (!m_series) {
        return;
    }
    const auto rate = m_series->total.hitRate();
    if (!rate) {
        m_states->showEmpty(theme::icon("chart"), {}, "No hits or misses were recorded in this period.");
        return;
    }
    const bool isRate = m_kind == Kind::HitRate;
    m_summary->setText(isRate
                           ? percentText(*rate) + " of requests were repeats, answered without running again"
                           : countsText(m_series->total));
    setAccessibleName(m_summary->text());

    QChart* chart = m_view->chart();
    chart->removeAllSeries();
    qDeleteAll(chart->axes());
    double highest = 0;
    const Plots plots = isRate ? plotRate(*m_series, highest) : plotCounts(*m_series, highest);
    auto* values = new QValueAxis;
    values->setTickCount(3);
    values->setLabelFormat(isRate ? "%.0f%" : "%.0f");
    styleAxis(values, true);
    QAbstractAxis* times = makeTimeAxis();
    chart->addAxis(values, Qt::AlignLeft);
    chart->addAxis(times, Qt::AlignBottom);
    for (QAbstractSeries* plot : plots) {
        chart->addSeries(plot);
        plot->attachAxis(times);
        plot->attachAxis(values);
    }
    values->setRange(0, roundTop(highest));
    times->setRange(-0.5, static_cast<double>(m_series->buckets.size()) - 0.5);
    m_states->showContent();
}

QAbstractAxis* KeyChart::makeTimeAxis() const {
    // A date-time axis would label in the computer's zone and not the shop's.
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(-0.5);
    const std::vector<KeyBucket>& buckets = m_series->buckets;
    const bool spansDays = buckets.back().period.to - buckets.front().period.from > 48h;
    const std::size_t step = std::max<std::size_t>(buckets.size() / 6, 1);
    for (std::size_t position = step / 2; position + 1 < buckets.size(); position += step) {
        axis->append(
            toDateTime(buckets[position].period.from, m_zone).toString(spansDays ? "d MMM" : "HH:mm"),
            static_cast<double>(position));
    }
    styleAxis(axis, false);
    return axis;
}

QString KeyChart::describe(const KeyBucket& bucket) const {
    const QString when = fill("%1 from %2", durationText(bucket.period.to - bucket.period.from),
                              toDateTime(bucket.period.from, m_zone).toString("d MMM, HH:mm"));
    if (!bucket.counts) {
        return when + "\nNothing recorded";
    }
    const auto rate = bucket.counts->hitRate();
    return when + u'\n' + countsText(*bucket.counts) +
           (rate ? "\nHit rate " + percentText(*rate) : QString());
}

void KeyChart::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        QMetaObject::invokeMethod(this, &KeyChart::redraw, Qt::QueuedConnection);
    }
}

bool KeyChart::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::ToolTip || !m_series) {
        return false;
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const long position = std::lround(m_view->chart()->mapToValue(help->pos()).x());
    if (position >= 0 && position < std::ssize(m_series->buckets)) {
        const KeyBucket& bucket = m_series->buckets[static_cast<std::size_t>(position)];
        QToolTip::showText(help->globalPos(), plainToolTip(describe(bucket)), this);
    }
    return true;
}

} // namespace chargeonce
