#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace chargeonce {

enum class ButtonKind {
    Primary, ///< The next step: at most one in view.
    Secondary,
    Quiet, ///< Reads as a link.
    Tile,  ///< A card that can be pressed; give it a layout.
    Row,   ///< An entry of a list or the sidebar; may have a layout.
};

/// `name` is the object name that tests find it by; `iconName` is a file in resources/icons.
QPushButton* makeButton(const QString& text, const QString& name, ButtonKind kind = ButtonKind::Secondary,
                        const QString& iconName = {});
/// Puts `text` on the clipboard, and says so.
QPushButton* makeCopyButton(const QString& label, const QString& name, const QString& text);
QLineEdit* makeField(const QString& accessibleName, const QString& name, const QString& placeholder = {});
QLineEdit* makeSearchField(const QString& placeholder, const QString& name);
QComboBox* makeChoice(const QString& accessibleName, const QString& name);

} // namespace chargeonce
