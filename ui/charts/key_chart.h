#pragma once

#include "models/core/failure.h"
#include "models/keys/key_counts.h"

#include <QWidget>

class QChartView;
class QHBoxLayout;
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
    enum class Kind { HitRate, HitsAndMisses, Refusals };

    KeyChart(Kind kind, const QTimeZone& zone);

    void setSeries(const KeySeries& series);
    void showNoRate(const QString& why);
    void showFailure(const Failure& failure);

signals:
    void retryRequested();
    /// A bucket with counts was clicked, or chosen with the arrow keys and Enter.
    void periodChosen(const chargeonce::Period& period);

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void redraw();
    void showTotals();
    const KeyBucket* pointedBucket() const;
    void pointAt(long position);
    void choose();
    QAbstractAxis* makeTimeAxis() const;
    QString describe(const KeyBucket& bucket) const;

    Kind m_kind;
    QTimeZone m_zone;
    std::optional<KeySeries> m_series;
    std::optional<long> m_pointed;
    QHBoxLayout* m_legend;
    QChartView* m_view;
    StateView* m_states;
};

/// "2 min from 4 Jan, 03:18".
QString bucketText(Period period, const QTimeZone& zone);

/// Says why a shop with no guarded traffic has no hit rates.
QString needsGatewayText();

} // namespace chargeonce
