#pragma once

#include "models/core/failure.h"
#include "models/keys/key_counts.h"

#include <QWidget>

class QChartView;
class QLabel;
class QChart;
class QAbstractSeries;
class QAbstractAxis;

namespace chargeonce {

class StateView;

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
class KeyChart : public QWidget {
    Q_OBJECT

public:
    enum class Kind { HitRate, HitsAndMisses };

    KeyChart(Kind kind, const QTimeZone& zone);

    void setSeries(const KeySeries& series);
    void showNeedsGateway();
    void showFailure(const Failure& failure);

signals:
    void retryRequested();

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void redraw();
    QAbstractAxis* makeTimeAxis() const;
    QString describe(const KeyBucket& bucket) const;

    Kind m_kind;
    QTimeZone m_zone;
    std::optional<KeySeries> m_series;
    QLabel* m_summary;
    QChartView* m_view;
    StateView* m_states;
};

/// Says why a shop with no guarded traffic has no hit rates.
QString needsGatewayText();

} // namespace chargeonce
