#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace chargeonce {

/// A total that opens to its rows. It shows a zero only when the zero can be believed.
class TotalTile : public QWidget {
    Q_OBJECT

public:
    TotalTile(const QString& title, const QString& name);

    /// `figures` has one entry for each currency, and none for a total of zero.
    void setTotal(QStringList figures, const QString& caption, Assurance assurance);

signals:
    void opened();

private:
    QString m_title;
    QPushButton* m_button;
    QLabel* m_figure;
    QLabel* m_caption;
};

} // namespace chargeonce
