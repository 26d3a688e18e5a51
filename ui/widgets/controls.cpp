#include "ui/widgets/controls.h"

#include "ui/theme/icons.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QLayout>
#include <QStyledItemDelegate>
#include <QTimer>

namespace chargeonce {
namespace {

/// A plain button sizes itself by its text even when it has a layout, and takes Enter only in a dialog.
class Button : public QPushButton {
public:
    using QPushButton::QPushButton;

    QSize sizeHint() const override { return layout() ? layout()->totalSizeHint() : QPushButton::sizeHint(); }
    QSize minimumSizeHint() const override {
        return layout() ? layout()->totalMinimumSize() : QPushButton::minimumSizeHint();
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
            QPushButton::keyPressEvent(event);
        } else if (!event->isAutoRepeat()) {
            // A key still held from confirming a change must not also close its result.
            click();
        }
    }
};

} // namespace

QPushButton* makeButton(const QString& text, const QString& name, ButtonKind kind, const QString& iconName) {
    constexpr auto kinds = std::to_array({"primary", "secondary", "quiet", "tile", "row"});
    constexpr auto tints =
        std::to_array({Color::OnAccent, Color::Muted, Color::Accent, Color::Muted, Color::Muted});
    const auto position = static_cast<std::size_t>(kind);

    auto* button = new Button(QString(text).replace('&', "&&"));
    button->setObjectName(name);
    button->setProperty("kind", kinds.at(position));
    button->setCursor(Qt::PointingHandCursor);
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoDefault(false);
    if (!iconName.isEmpty()) {
        button->setIcon(theme::icon(iconName, tints.at(position)));
        // Qt leaves two pixels between icon and text, and offers no setting but the icon's own box.
        button->setIconSize({theme::iconSize + theme::tightGap, theme::iconSize});
    }
    return button;
}

QPushButton* makeCopyButton(const QString& label, const QString& name, const QString& text) {
    QPushButton* button = makeButton(label, name, ButtonKind::Secondary, "copy");
    QObject::connect(button, &QPushButton::clicked, button, [button, label, text] {
        QApplication::clipboard()->setText(text);
        button->setText("Copied");
        QTimer::singleShot(std::chrono::seconds(2), button, [button, label] { button->setText(label); });
    });
    return button;
}

QLineEdit* makeField(const QString& accessibleName, const QString& name, const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(accessibleName);
    field->setPlaceholderText(placeholder);
    return field;
}

QLineEdit* makeSearchField(const QString& placeholder, const QString& name) {
    QLineEdit* field = makeField(placeholder, name, placeholder);
    field->addAction(theme::icon("search"), QLineEdit::LeadingPosition);
    return field;
}

QComboBox* makeChoice(const QString& accessibleName, const QString& name) {
    auto* choice = new QComboBox;
    choice->setObjectName(name);
    choice->setAccessibleName(accessibleName);
    // The default delegate ignores the style sheet.
    choice->setItemDelegate(new QStyledItemDelegate(choice));
    choice->setMaxVisibleItems(14);
    return choice;
}

} // namespace chargeonce
