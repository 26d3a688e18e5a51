#pragma once

#include <QButtonGroup>
#include <QWidget>

namespace chargeonce {

/// A row of choices of which one is current.
class Tabs : public QWidget {
    Q_OBJECT

public:
    Tabs(const QStringList& labels, const QString& name);

    int count() const { return static_cast<int>(m_group.buttons().size()); }
    int current() const { return m_group.checkedId(); }
    void setCurrent(int position);
    void setLabel(int position, const QString& label);

    void setShown(int position, bool isShown);

signals:
    void currentChanged();

private:
    QButtonGroup m_group;
};

} // namespace chargeonce
