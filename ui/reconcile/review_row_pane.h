#pragma once

#include "models/reconcile/review_row.h"
#include "ui/evidence/trail_pane.h"

class QDialog;

namespace chargeonce {

/// One row of a review: why it is in its group, what a reviewer can do about it, and its timeline.
class ReviewRowPane : public TrailPane {
    Q_OBJECT

public:
    ReviewRowPane(ShopWatch& watch, Navigator& navigator);

    void showRow(const ReviewRow& row);

signals:
    /// An explanation or a tie was saved.
    void reviewChanged();

private:
    QWidget* makeLead(const Trail& trail) override;
    QLayout* makeActions(const Trail& trail);
    void explain();
    void untie();
    void ask(QDialog* dialog);

    ShopWatch& m_shop;
    Navigator& m_pages;
    ReviewRow m_row;
};

} // namespace chargeonce
