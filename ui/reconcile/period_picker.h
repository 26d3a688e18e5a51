#pragma once

#include <QDate>
#include <QWidget>

class QComboBox;
class QDateEdit;

namespace chargeonce {

/// "4 Jan 2027", "December 2026", "1 Dec 2026 to 9 Dec 2026".
QString daysText(QDate first, QDate last);

/// A month, a day or a range of days. It starts on last month.
class PeriodPicker : public QWidget {
    Q_OBJECT

public:
    explicit PeriodPicker(QDate today);

    QDate firstDay() const;
    QDate lastDay() const;

signals:
    /// A month was picked, or Enter was pressed in a date.
    void chosen();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Span { Month, Day, Range };

    Span span() const;
    void showSpan();

    QComboBox* m_span;
    QComboBox* m_month;
    QDateEdit* m_first;
    QWidget* m_to;
    QDateEdit* m_last;
};

} // namespace chargeonce
