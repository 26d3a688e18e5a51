#include "ui/pages/total_tile.h"

#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

TotalTile::TotalTile(const QString& title, const QString& name)
    : m_title(title), m_button(makeButton({}, name, ButtonKind::Tile)),
      m_figure(makeElidedLabel({}, TextStyle::Figure)), m_caption(makeElidedLabel({}, TextStyle::Caption)) {
    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeElidedLabel(title, TextStyle::Strong), 1);
    heading->addWidget(new Glyph(theme::icon("chevron_right")));
    QVBoxLayout* column = makeColumn(m_button, theme::tightGap + 2, theme::padding);
    column->addLayout(heading);
    column->addWidget(m_figure);
    column->addWidget(m_caption);
    makeColumn(this)->addWidget(m_button);
    setMinimumHeight(m_button->sizeHint().height());
    m_button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(m_button, &QPushButton::clicked, this, &TotalTile::opened);
}

void TotalTile::setTotal(QStringList figures, const QString& caption, Assurance assurance) {
    QString figure = "—";
    QStringList captions{"Not known yet"};
    if (!figures.isEmpty()) {
        figure = figures.takeFirst();
        captions = {caption};
        if (!figures.isEmpty()) {
            captions.prepend("plus " + figures.join(", "));
        }
        if (assurance != Assurance::Complete) {
            captions.append("there may be more");
        }
    } else if (assurance == Assurance::Complete) {
        figure = "None";
        captions = {"Checked just now"};
    } else if (assurance == Assurance::Partial) {
        captions = {"None found, but not everything could be checked"};
    }
    m_figure->setText(figure);
    m_caption->setText(captions.join(" · "));
    m_button->setAccessibleName(fill("%1: %2. %3", m_title, figure, m_caption->text()));
    m_button->setToolTip(plainToolTip(m_caption->text()));
}

} // namespace chargeonce
