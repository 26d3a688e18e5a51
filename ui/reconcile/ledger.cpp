#include "ui/reconcile/ledger.h"

#include "models/core/text.h"
#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {
namespace {

constexpr int lineHeight = 30;
/// Keeps the captions of ordinary amounts in line with each other.
constexpr int figureWidth = 112;

} // namespace

Money negated(Money money) {
    return {-money.minor, money.currency};
}

QString signedText(Money money) {
    return money.minor < 0 ? QString("−" + toText(negated(money))) : toText(money);
}

Ledger::Ledger() : m_lines(makeColumn(this, 0)) {}

void Ledger::add(const Line& line) {
    QWidget* whole = nullptr;
    if (line.open) {
        QPushButton* button = makeButton({}, line.name, ButtonKind::Row);
        connect(button, &QPushButton::clicked, this, line.open);
        whole = button;
    } else {
        whole = new QWidget;
    }
    whole->setAccessibleName(fill("%1: %2 %3", line.label, line.figure, line.caption).trimmed());
    whole->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    const TextStyle style = line.isTotal ? TextStyle::Strong : TextStyle::Body;
    QHBoxLayout* row = makeRow(whole);
    row->setContentsMargins(theme::gap, 0, theme::tightGap, 0);
    row->addStrut(lineHeight);
    if (line.tone) {
        row->addWidget(new Glyph(theme::icon(*line.tone)));
    }
    row->addWidget(makeElidedLabel(line.label, style), 1);
    row->addWidget(makeLabel(line.caption, TextStyle::Caption));
    QLabel* figure = makeLabel(line.figure, style);
    figure->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    figure->setMinimumWidth(std::max(figureWidth, figure->sizeHint().width()));
    row->addWidget(figure);
    row->addWidget(new Glyph(line.open ? theme::icon("chevron_right") : QIcon(), theme::iconSize - 2));
    for (QWidget* child : whole->findChildren<QWidget*>()) {
        child->setAttribute(Qt::WA_TransparentForMouseEvents);
    }
    m_lines->addWidget(whole);
}

void Ledger::addRule() {
    QHBoxLayout* row = makeRow();
    row->setContentsMargins(theme::gap, theme::tightGap, theme::gap, theme::tightGap);
    row->addWidget(makeDivider());
    m_lines->addLayout(row);
}

} // namespace chargeonce
