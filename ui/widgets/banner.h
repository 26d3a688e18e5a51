#pragma once

#include "models/core/failure.h"
#include "ui/widgets/labels.h"

class QHBoxLayout;

namespace chargeonce {

/// A message in place. It stays hidden until it has something to say.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(const QString& name = {});

    /// Either the title or the detail may be empty.
    void showMessage(Tone tone, const QString& title, const QString& detail = {});
    void showFailure(const QString& title, const Failure& failure);
    /// Puts a button at its right.
    void addButton(QWidget* button);
    /// For a strip across the window.
    void makeEdgeToEdge();

    Tone tone() const { return m_tone; }
    /// The title and the detail.
    QString text() const { return accessibleName(); }

private:
    QHBoxLayout* m_row;
    Glyph* m_glyph;
    QLabel* m_title;
    QLabel* m_detail;
    Tone m_tone = Tone::Neutral;
};

} // namespace chargeonce
