#pragma once

#include "models/reconcile/reconciliation.h"
#include "ui/charts/bucket_chart.h"

namespace chargeonce {

/// One currency's gross charges by day, with a mark over each day that has exceptions.
class DailyChart : public BucketChart {
    Q_OBJECT

public:
    explicit DailyChart(std::vector<DayTotal> days);

signals:
    void dayChosen(QDate day);

private:
    long bucketCount() const override { return std::ssize(m_days); }
    QString describe(std::size_t position) const override;
    bool canOpen(std::size_t position) const override;
    void open(std::size_t position) override { emit dayChosen(m_days[position].day); }
    void redraw() override;
    QAbstractAxis* makeDayAxis() const;

    std::vector<DayTotal> m_days;
};

} // namespace chargeonce
