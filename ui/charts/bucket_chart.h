#pragma once

#include <QWidget>

class QAbstractAxis;
class QAbstractSeries;
class QChartView;
class QHBoxLayout;

namespace chargeonce {

class StateView;

/// A chart of equal stretches of time under a legend. Each can be pointed at and opened, by mouse or keys.
class BucketChart : public QWidget {
    Q_OBJECT

protected:
    BucketChart();

    virtual long bucketCount() const = 0;
    virtual QString describe(std::size_t position) const = 0;
    virtual bool canOpen(std::size_t position) const = 0;
    virtual void open(std::size_t position) = 0;
    /// Also called when the appearance changes.
    virtual void redraw() = 0;

    /// Replaces what is drawn. Buckets lie at 0, 1, 2, ... and values run from 0 to `top`.
    void plot(const std::vector<QAbstractSeries*>& plots, QAbstractAxis* times, QAbstractAxis* values,
              double top);
    void addToLegend(const QColor& color, const QString& text);
    QHBoxLayout* legend() const { return m_legend; }
    StateView& states() const { return *m_states; }
    /// The next round number from `value` up that halves into a whole one.
    static double roundTop(double value);

    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    std::optional<std::size_t> pointed() const;
    void pointAt(long position);
    void choose();

    std::optional<long> m_pointed;
    QHBoxLayout* m_legend;
    QChartView* m_view;
    StateView* m_states;
};

} // namespace chargeonce
