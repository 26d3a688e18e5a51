#pragma once

#include "models/jobs/shop_watch.h"
#include "models/reconcile/reconciliation.h"

#include <QWidget>

class QVBoxLayout;

namespace chargeonce {

class ListPanel;

/// Who signed a period off, and what in it has changed since.
class SignOffView : public QWidget {
    Q_OBJECT

public:
    explicit SignOffView(ShopWatch& watch);

    /// The review must have a sign-off.
    void setReview(const Reconciliation& review);

signals:
    void changeOpened(const QString& search);

private:
    ListPanel* m_changes;
    QVBoxLayout* m_record;
};

} // namespace chargeonce
