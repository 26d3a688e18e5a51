#include "ui/connect/form_parts.h"

#include <QEvent>
#include <QScrollArea>

namespace chargeonce {
namespace {

class WheelGuard : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        const bool isWheel = event->type() == QEvent::Wheel;
        if (isWheel) {
            event->ignore();
        }
        return isWheel;
    }
};

} // namespace

QWidget* labelled(QWidget* field, const QString& help) {
    auto* group = new QWidget;
    QVBoxLayout* column = makeColumn(group, theme::tightGap);
    column->addWidget(makeLabel(field->accessibleName(), TextStyle::Strong));
    column->addWidget(field);
    if (!help.isEmpty()) {
        field->setAccessibleDescription(help);
        column->addWidget(makeParagraph(help, TextStyle::Caption));
    }
    return group;
}

QLineEdit* makeSecretField(const QString& accessibleName, const QString& name, const QString& placeholder) {
    QLineEdit* field = makeField(accessibleName, name, placeholder);
    field->setEchoMode(QLineEdit::Password);
    return field;
}

Secret keyIn(const QLineEdit* field) {
    return Secret(field->text().trimmed().toUtf8());
}

Secret passwordIn(const QLineEdit* field) {
    return Secret(field->text().toUtf8());
}

void showSecret(QLineEdit* field, const Secret& secret) {
    field->setText(QString::fromUtf8(secret.reveal()));
}

QComboBox* makeFormChoice(const QString& accessibleName, const QString& name) {
    QComboBox* choice = makeChoice(accessibleName, name);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setMinimumContentsLength(12);
    choice->setFocusPolicy(Qt::StrongFocus);
    choice->installEventFilter(new WheelGuard(choice));
    return choice;
}

QComboBox* makeZoneChoice(const QString& accessibleName, const QString& name, const QTimeZone& zone) {
    QComboBox* choice = makeFormChoice(accessibleName, name);
    QStringList zones{"UTC", QString::fromUtf8(zone.id())};
    for (const QByteArray& id : QTimeZone::availableTimeZoneIds()) {
        if (id.contains('/')) {
            zones.append(QString::fromUtf8(id));
        }
    }
    zones.removeDuplicates();
    choice->addItems(zones);
    choice->setCurrentText(QString::fromUtf8(zone.id()));
    return choice;
}

QTimeZone zoneIn(const QComboBox* choice) {
    return QTimeZone(choice->currentText().toUtf8());
}

void showMode(Badge* badge, Mode mode) {
    badge->setState(labelOf(mode) + " mode", mode == Mode::Live ? Tone::Danger : Tone::Info);
}

QVBoxLayout* makeCentredPage(QWidget* page, int maxWidth, Qt::Alignment vertical) {
    QFrame* canvas = makeCanvas();
    makeColumn(page)->addWidget(canvas);
    auto* content = new QWidget;
    QScrollArea* area = makeScrollArea(content);
    area->setFocusPolicy(Qt::NoFocus);
    makeColumn(canvas)->addWidget(area);

    auto* middle = new QWidget;
    middle->setMaximumWidth(maxWidth);
    QHBoxLayout* row = makeRow();
    row->addStretch();
    row->addWidget(middle, 1);
    row->addStretch();
    QVBoxLayout* outer = makeColumn(content, 0, theme::pageMargin);
    outer->addStretch(vertical == Qt::AlignTop ? 0 : 2);
    outer->addLayout(row);
    outer->addStretch(3);
    return makeColumn(middle, theme::padding);
}

} // namespace chargeonce
