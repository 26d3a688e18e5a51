#pragma once

#include "models/jobs/shop_watch.h"
#include "models/settlements/settlements.h"

#include <QWidget>

class QComboBox;
class QStackedWidget;
class QVBoxLayout;

namespace chargeonce {

class ListPanel;
class Navigator;
class StateView;

/// A period's payouts, each against its transactions, and its charges by whether they are settled.
class SettlementsView : public QWidget {
    Q_OBJECT

public:
    SettlementsView(ShopWatch& watch, Navigator& navigator);

    /// The choice of list, for the page to place beside its tabs.
    QWidget* filters() const;
    void setReview(const SettlementReview& review, Period period);
    void showCharges(Currency currency, SettlementStanding standing);

private:
    QWidget* makePayouts(Navigator& navigator);
    void showChosenList();
    void showPayout(const Payout& payout);

    QTimeZone m_zone;
    SettlementReview m_review;
    Period m_period;
    /// What the entries of `m_scope` after the first stand for.
    std::vector<std::pair<Currency, SettlementStanding>> m_standings;
    QComboBox* m_scope;
    QStackedWidget* m_lists;
    ListPanel* m_byStanding;
    ListPanel* m_payouts;
    ListPanel* m_charges;
    QVBoxLayout* m_statement;
    StateView* m_states;
};

} // namespace chargeonce
