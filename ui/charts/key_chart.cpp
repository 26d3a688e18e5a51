#include "ui/charts/key_chart.h"

#include "models/items/table_row.h"
#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QAreaSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QLineSeries>
#include <QStackedBarSeries>

#include <ranges>

namespace chargeonce {
namespace {

using Plots = std::vector<QAbstractSeries*>;

QString percentText(double share) {
    return QString::number(100 * share, 'f', 1) + u'%';
}

/// One of the four things that are counted.
struct Measure {
    std::int64_t KeyCounts::* count;
    const char* one;
    const char* many;
    QColor (*color)();

    QString text(const KeyCounts& counts) const {
        return fill("%1 %2", groupedText(counts.*count), counts.*count == 1 ? one : many);
    }
};

constexpr Measure hits{&KeyCounts::hits, "hit", "hits", [] { return theme::color(Color::AccentFill); }};
constexpr Measure misses{&KeyCounts::misses, "miss", "misses",
                         [] { return theme::color(Color::StrongBorder); }};
constexpr Measure conflicts{&KeyCounts::conflicts, "conflict", "conflicts",
                            [] { return theme::color(Color::Muted); }};
constexpr Measure mismatches{&KeyCounts::mismatches, "mismatch", "mismatches",
                             [] { return theme::ink(Tone::Danger); }};

/// What a chart draws as bars, from the top of a stack down.
std::vector<Measure> measuresOf(KeyChart::Kind kind) {
    switch (kind) {
    case KeyChart::Kind::HitsAndMisses:
        return {hits, misses};
    case KeyChart::Kind::Refusals:
        return {conflicts, mismatches};
    case KeyChart::Kind::HitRate:
        break;
    }
    return {};
}

QString nameOf(KeyChart::Kind kind) {
    return std::to_array({"hitRateChart", "hitsChart", "refusalsChart"}).at(static_cast<std::size_t>(kind));
}

QAbstractSeries* makeRateRun(const QList<QPointF>& points) {
    auto* line = new QLineSeries;
    line->replace(points);
    line->setPen(QPen(theme::color(Color::AccentFill), 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    line->setPointsVisible(points.size() == 1);
    return line;
}

QAbstractSeries* makeArea(const QList<QPointF>& outline, const QBrush& brush) {
    auto* area = new QAreaSeries;
    auto* upper = new QLineSeries(area);
    upper->replace(outline);
    area->setUpperSeries(upper);
    area->setBrush(brush);
    area->setPen(QPen(Qt::transparent));
    return area;
}

QAbstractSeries* makeRateWash(const QList<QPointF>& points) {
    QColor wash = theme::color(Color::AccentFill);
    wash.setAlphaF(0.12F);
    return makeArea(points, wash);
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

Plots plotCounts(const KeySeries& series, const std::vector<Measure>& measures, double& highest) {
    auto* bars = new QStackedBarSeries;
    bars->setBarWidth(0.7);
    std::vector<double> heights(series.buckets.size());
    for (const Measure& measure : measures | std::views::reverse) {
        auto* set = new QBarSet(measure.many);
        for (std::size_t position = 0; position < heights.size(); ++position) {
            const auto count =
                static_cast<double>(series.buckets[position].counts.value_or(KeyCounts{}).*measure.count);
            set->append(count);
            heights[position] += count;
            highest = std::max(highest, heights[position]);
        }
        set->setColor(measure.color());
        set->setPen(QPen(Qt::transparent));
        bars->append(set);
    }
    return {bars};
}

/// Hatches the buckets with nothing recorded, which among bars would otherwise look like zeros.
QAbstractSeries* makeGapHatching(const KeySeries& series, double top) {
    QList<QPointF> outline;
    double left = -0.5;
    for (const KeyBucket& bucket : series.buckets) {
        const double height = bucket.counts ? 0 : top;
        outline.append({{left, height}, {left + 1, height}});
        ++left;
    }
    return makeArea(outline, QBrush(theme::color(Color::Border), Qt::BDiagPattern));
}

} // namespace

QString bucketText(Period period, const QTimeZone& zone) {
    return fill("%1 from %2", durationText(period.to - period.from),
                toDateTime(period.from, zone).toString("d MMM, HH:mm"));
}

QString needsGatewayText() {
    return "Hit rates need the gateway: they count requests that carry an idempotency key, and none of this "
           "shop's has passed through it.";
}

KeyChart::KeyChart(Kind kind, const QTimeZone& zone) : m_kind(kind), m_zone(zone) {
    setObjectName(nameOf(kind));
    setAccessibleName("Chart of key traffic");
    states().showLoading({});
    connect(&states(), &StateView::retryRequested, this, &KeyChart::retryRequested);
}

void KeyChart::setSeries(const KeySeries& series) {
    if (m_series != series) {
        m_series = series;
        redraw();
    }
}

void KeyChart::showNoRate(const QString& why) {
    m_series.reset();
    states().showEmpty(theme::icon("chart"), {}, why);
}

void KeyChart::showFailure(const Failure& failure) {
    m_series.reset();
    states().showFailure({}, failure);
}

void KeyChart::redraw() {
    if (!m_series) {
        return;
    }
    if (std::ranges::none_of(m_series->buckets,
                             [](const KeyBucket& bucket) { return bucket.counts.has_value(); })) {
        states().showEmpty(theme::icon("chart"), {}, "Nothing was recorded in this period.");
        return;
    }
    const bool isRate = m_kind == Kind::HitRate;
    showTotals();

    double highest = 0;
    Plots plots = isRate ? plotRate(*m_series, highest) : plotCounts(*m_series, measuresOf(m_kind), highest);
    plots.push_back(makeGapHatching(*m_series, roundTop(highest)));
    auto* values = new QValueAxis;
    values->setTickCount(3);
    values->setLabelFormat(isRate ? "%.0f%" : "%.0f");
    plot(plots, makeTimeAxis(), values, roundTop(highest));
}

QAbstractAxis* KeyChart::makeTimeAxis() const {
    // A date-time axis would label in the computer's zone and not the shop's.
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(-0.5);
    const std::vector<KeyBucket>& buckets = m_series->buckets;
    const bool spansDays = buckets.back().period.to - buckets.front().period.from > 48h;
    const std::size_t step = std::max<std::size_t>(buckets.size() / (spansDays ? 4 : 6), 1);
    for (std::size_t position = step / 2; position + 1 < buckets.size(); position += step) {
        axis->append(
            toDateTime(buckets[position].period.from, m_zone).toString(spansDays ? "d MMM" : "HH:mm"),
            static_cast<double>(position));
    }
    return axis;
}

void KeyChart::showTotals() {
    clearLayout(legend());
    QStringList said;
    if (m_kind == Kind::HitRate) {
        const auto rate = m_series->total.hitRate();
        said.append(rate ? percentText(*rate) + " of requests were repeats" : "No hits or misses");
        legend()->addWidget(makeElidedLabel(said.last(), TextStyle::Muted), 1);
    }
    for (const Measure& measure : measuresOf(m_kind)) {
        said.append(measure.text(m_series->total));
        addToLegend(measure.color(), said.last());
    }
    legend()->addStretch();
    setAccessibleName(said.join(", "));
}

QString KeyChart::describe(std::size_t position) const {
    const KeyBucket& bucket = m_series->buckets[position];
    QStringList lines{bucketText(bucket.period, m_zone)};
    if (!bucket.counts) {
        return lines.first() + "\nNothing recorded";
    }
    if (const auto rate = bucket.counts->hitRate()) {
        lines.append("Hit rate " + percentText(*rate));
    }
    for (const Measure& measure : {hits, misses, conflicts, mismatches}) {
        lines.append(measure.text(*bucket.counts));
    }
    return lines.join(u'\n');
}

void KeyChart::open(std::size_t position) {
    emit periodChosen(Period(m_series->buckets[position].period));
}

} // namespace chargeonce
