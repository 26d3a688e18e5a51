#pragma once

#include "models/core/failure.h"
#include "models/keys/key_counts.h"
#include "ui/charts/bucket_chart.h"

namespace chargeonce {

/// A stretch of time up to now, and how finely it is charted.
struct ChartSpan {
    const char* label;
    std::chrono::minutes bucketWidth;
    int bucketCount;

    Period period(Moment now) const { return {now - bucketWidth * (bucketCount - 1), now}; }
};

constexpr auto chartSpans = std::to_array<ChartSpan>(
    {{"Last 24 hours", 1h, 24}, {"Last hour", 2min, 30}, {"Last 7 days", 6h, 28}, {"Last 30 days", 24h, 30}});

/// Key traffic over time, under a line of totals. A stretch with nothing recorded is a gap, never a zero.
class KeyChart : public BucketChart {
    Q_OBJECT

public:
    enum class Kind { HitRate, HitsAndMisses, Refusals };

    KeyChart(Kind kind, const QTimeZone& zone);

    void setSeries(const KeySeries& series);
    void showNoRate(const QString& why);
    void showFailure(const Failure& failure);

signals:
    void retryRequested();
    /// A bucket with counts was clicked, or chosen with the arrow keys and Enter.
    void periodChosen(const chargeonce::Period& period);

private:
    long bucketCount() const override { return m_series ? std::ssize(m_series->buckets) : 0; }
    QString describe(std::size_t position) const override;
    bool canOpen(std::size_t position) const override {
        return m_series->buckets[position].counts.has_value();
    }
    void open(std::size_t position) override;
    void redraw() override;
    void showTotals();
    QAbstractAxis* makeTimeAxis() const;

    Kind m_kind;
    QTimeZone m_zone;
    std::optional<KeySeries> m_series;
};

/// "2 min from 4 Jan, 03:18".
QString bucketText(Period period, const QTimeZone& zone);

/// Says why a shop with no guarded traffic has no hit rates.
QString needsGatewayText();

} // namespace chargeonce
