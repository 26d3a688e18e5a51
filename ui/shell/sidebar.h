#pragma once

#include "models/jobs/shop_watch.h"

#include <QButtonGroup>
#include <QFrame>

class QLabel;
class QVBoxLayout;

namespace chargeonce {

/// The pages with their counts, the freshness of each source, and the way to another shop.
class Sidebar : public QFrame {
    Q_OBJECT

public:
    explicit Sidebar(ShopWatch& watch);

    /// The first ten pages have the shortcuts Ctrl+1 to Ctrl+0. Its button is named "go" and the label.
    void addPage(const QString& label, const QString& iconName);
    void setCurrent(int position);
    /// Empty text shows no count.
    void setCount(const QString& label, const QString& count);

signals:
    void pageChosen(int position);
    void switchShopRequested();

private:
    QLayout* makeFreshness(ShopWatch& watch);

    QButtonGroup m_group;
    QVBoxLayout* m_pages;
    std::map<QString, QLabel*> m_counts;
};

} // namespace chargeonce
