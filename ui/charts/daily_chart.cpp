#include "ui/charts/daily_chart.h"

#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QBarSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QScatterSeries>

namespace chargeonce {
namespace {

/// Only for drawing.
double majorUnits(Money money) {
    return static_cast<double>(money.minor) / 100;
}

/// "500k", "2M".
QString shortNumber(double number) {
    for (const auto& [size, suffix] : {std::pair(1e9, "B"), std::pair(1e6, "M"), std::pair(1e3, "k")}) {
        if (number >= size) {
            return QString::number(number / size) + suffix;
        }
    }
    return QString::number(number);
}

QCategoryAxis* makeLabelledAxis() {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(-0.5);
    return axis;
}

} // namespace

DailyChart::DailyChart(std::vector<DayTotal> days) : m_days(std::move(days)) {
    setObjectName("dailyChart");
    setAccessibleName("Chart of daily gross charges and exceptions");
    DailyChart::redraw();
}

bool DailyChart::canOpen(std::size_t position) const {
    return m_days[position].charges > 0 || m_days[position].exceptions > 0;
}

QString DailyChart::describe(std::size_t position) const {
    const DayTotal& total = m_days[position];
    QStringList lines{total.day.toString("ddd d MMM yyyy"),
                      fill("%1 in %2", total.gross, counted(total.charges, "charge"))};
    if (total.exceptions > 0) {
        lines.append(fill("%1 in %2", total.exceptionAmount, counted(total.exceptions, "exception")));
    }
    return lines.join(u'\n');
}

QAbstractAxis* DailyChart::makeDayAxis() const {
    QCategoryAxis* axis = makeLabelledAxis();
    const std::size_t step = (m_days.size() + 7) / 8;
    for (std::size_t position = step / 2; position + step / 2 < m_days.size(); position += step) {
        axis->append(m_days[position].day.toString(m_days.size() > 365 ? "MMM yyyy" : "d MMM"),
                     static_cast<double>(position));
    }
    return axis;
}

void DailyChart::redraw() {
    if (m_days.empty()) {
        states().showEmpty(theme::icon("chart"), {}, "There is nothing to chart in this period.");
        return;
    }
    const QColor barColor = theme::color(Color::AccentFill);
    const QColor markColor = theme::ink(Tone::Danger);
    clearLayout(legend());
    addToLegend(barColor, fill("Gross charges, %1", m_days.front().gross.currency.code()));
    addToLegend(markColor, "Has exceptions");
    legend()->addStretch();

    constexpr double markLift = 0.06;
    const double highest = majorUnits(std::ranges::max(m_days, {}, &DayTotal::gross).gross);
    const double top = roundTop(highest * (1 + 2 * markLift));
    QList<qreal> heights;
    QList<QPointF> marked;
    for (const DayTotal& total : m_days) {
        if (total.exceptions > 0) {
            marked.append({static_cast<double>(heights.size()), majorUnits(total.gross) + markLift * top});
        }
        heights.append(majorUnits(total.gross));
    }
    auto* set = new QBarSet("Gross");
    set->append(heights);
    set->setColor(barColor);
    set->setPen(QPen(Qt::transparent));
    auto* bars = new QBarSeries;
    bars->setBarWidth(std::min(0.1 * static_cast<double>(m_days.size()), 0.7));
    bars->append(set);
    auto* marks = new QScatterSeries;
    marks->replace(marked);
    marks->setMarkerSize(7);
    marks->setColor(markColor);
    marks->setPen(QPen(Qt::transparent));

    QCategoryAxis* values = makeLabelledAxis();
    for (const double value : {0.0, top / 2, top}) {
        values->append(shortNumber(value), value);
    }
    // The room above the top line keeps its label whole.
    plot({bars, marks}, makeDayAxis(), values, top * (1 + markLift));
}

} // namespace chargeonce
