#include "ui/reconcile/period_picker.h"

#include "models/core/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCalendarWidget>
#include <QDateEdit>
#include <QKeyEvent>
#include <QTextCharFormat>

namespace chargeonce {
namespace {

constexpr int monthsOffered = 36;
constexpr auto dayFormat = u"d MMM yyyy";

QDate endOfMonth(QDate day) {
    return {day.year(), day.month(), day.daysInMonth()};
}

QDateEdit* makeDateField(const QString& accessibleName, const QString& name, QDate day) {
    auto* field = new QDateEdit(day);
    field->setObjectName(name);
    field->setAccessibleName(accessibleName);
    field->setLocale(QLocale(QLocale::English, QLocale::UnitedKingdom));
    field->setDisplayFormat(QString::fromUtf16(dayFormat));
    field->setCalendarPopup(true);
    field->setFixedWidth(128);
    for (const Qt::DayOfWeek weekend : {Qt::Saturday, Qt::Sunday}) {
        field->calendarWidget()->setWeekdayTextFormat(weekend, {});
    }
    return field;
}

} // namespace

QString daysText(QDate first, QDate last) {
    if (first.day() == 1 && last == endOfMonth(first)) {
        return first.toString(u"MMMM yyyy");
    }
    return first == last ? first.toString(dayFormat)
                         : fill("%1 to %2", first.toString(dayFormat), last.toString(dayFormat));
}

PeriodPicker::PeriodPicker(QDate today)
    : m_span(makeChoice("Kind of period", "periodSpan")), m_month(makeChoice("Month", "periodMonth")),
      m_first(makeDateField("First day", "firstDay", today.addDays(-1))),
      m_to(makeLabel("to", TextStyle::Muted)),
      m_last(makeDateField("Last day", "lastDay", today.addDays(-1))) {
    for (const char* span : {"Month", "Day", "Range"}) {
        m_span->addItem(span, QString(span).toLower());
    }
    for (int back = 0; back < monthsOffered; ++back) {
        const QDate first = QDate(today.year(), today.month(), 1).addMonths(-back);
        m_month->addItem(daysText(first, endOfMonth(first)), first);
    }
    m_month->setCurrentIndex(1);
    QHBoxLayout* row = makeRow(this);
    for (QWidget* part : std::initializer_list<QWidget*>{m_span, m_month, m_first, m_to, m_last}) {
        row->addWidget(part);
    }
    connect(m_span, &QComboBox::currentIndexChanged, this, &PeriodPicker::showSpan);
    connect(m_month, &QComboBox::activated, this, &PeriodPicker::chosen);
    showSpan();
}

PeriodPicker::Span PeriodPicker::span() const {
    return static_cast<Span>(m_span->currentIndex());
}

void PeriodPicker::showSpan() {
    m_month->setVisible(span() == Span::Month);
    m_first->setVisible(span() != Span::Month);
    m_first->setAccessibleName(span() == Span::Day ? "Day" : "First day");
    m_to->setVisible(span() == Span::Range);
    m_last->setVisible(span() == Span::Range);
}

QDate PeriodPicker::firstDay() const {
    return span() == Span::Month ? m_month->currentData().toDate() : m_first->date();
}

QDate PeriodPicker::lastDay() const {
    if (span() == Span::Month) {
        return endOfMonth(firstDay());
    }
    return span() == Span::Day ? firstDay() : m_last->date();
}

void PeriodPicker::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit chosen();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace chargeonce
