#pragma once

#include "models/jobs/shop_watch.h"
#include "models/reconcile/reconciliation.h"

#include <QWidget>

class QComboBox;
class QPushButton;
class QScrollArea;
class QStackedWidget;

namespace chargeonce {

class Banner;
class Navigator;
class ReviewRowsView;
class SettlementsView;
class SignOffView;
class Tabs;

/// A finished review: its verdict, and under it the summary, the rows, the settlements and the sign-off.
class ReviewView : public QWidget {
    Q_OBJECT

public:
    ReviewView(ShopWatch& watch, Navigator& navigator);

    void setReview(const Reconciliation& review);
    /// Both take the verdict's place, and hold back the sign-off, until the next review comes.
    void showProgress(const QString& activity);
    void showOutOfDate(const QString& why);

signals:
    void signOffRequested();
    void reviewChanged();

private:
    enum Tab : std::uint8_t { Summary, Rows, Settlements, SinceSignOff };

    void showVerdict();
    void showCurrencies();
    void showSummary();
    void showTab();

    Currency m_usualCurrency;
    std::optional<Reconciliation> m_review;
    Banner* m_verdict;
    QPushButton* m_signOff;
    Tabs* m_tabs;
    QComboBox* m_currency;
    QStackedWidget* m_views;
    QScrollArea* m_summary;
    ReviewRowsView* m_rows;
    SettlementsView* m_settlements;
    SignOffView* m_signedOff;
};

} // namespace chargeonce
