#pragma once

#include "models/core/money.h"
#include "models/items/tone.h"

#include <QWidget>

class QVBoxLayout;

namespace chargeonce {

/// Money with a true minus sign: "−₦500.00".
QString signedText(Money money);
Money negated(Money money);

/// Lines of a statement, with their amounts in one column.
class Ledger : public QWidget {
public:
    struct Line {
        QString label;
        QString figure;
        QString caption; ///< Quietly, before the figure: "12 charges".
        bool isTotal = false;
        std::optional<Tone> tone;   ///< Puts an icon before the label.
        QString name;               ///< The button's object name.
        std::function<void()> open; ///< Empty for a line with no rows behind it.
    };

    Ledger();

    void add(const Line& line);
    void addRule();

private:
    QVBoxLayout* m_lines;
};

} // namespace chargeonce
