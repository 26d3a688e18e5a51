#include "ui/widgets/tabs.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

Tabs::Tabs(const QStringList& labels, const QString& name) {
    setObjectName(name);
    QHBoxLayout* row = makeRow(this, 2);
    for (int position = 0; position < labels.size(); ++position) {
        QPushButton* button = makeButton(labels[position], name + QString::number(position), ButtonKind::Row);
        button->setCheckable(true);
        button->setChecked(position == 0);
        m_group.addButton(button, position);
        row->addWidget(button);
    }
    connect(&m_group, &QButtonGroup::idToggled, this, [this](int /*position*/, bool isChecked) {
        if (isChecked) {
            emit currentChanged();
        }
    });
}

void Tabs::setCurrent(int position) {
    m_group.button(position)->setChecked(true);
}

void Tabs::setShown(int position, bool isShown) {
    m_group.button(position)->setVisible(isShown);
}

void Tabs::setLabel(int position, const QString& label) {
    m_group.button(position)->setText(label);
}

} // namespace chargeonce
