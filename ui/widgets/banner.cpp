#include "ui/widgets/banner.h"

#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

Banner::Banner(const QString& name)
    : m_row(makeRow(this, theme::gap + 2, theme::wideGap)), m_glyph(new Glyph),
      m_title(makeParagraph({}, TextStyle::Strong)), m_detail(makeParagraph({})) {
    setObjectName(name);
    setProperty("role", "banner");
    QVBoxLayout* words = makeColumn(nullptr, theme::tightGap);
    words->addWidget(m_title);
    words->addWidget(m_detail);
    m_row->addWidget(m_glyph, 0, Qt::AlignTop);
    m_row->addLayout(words, 1);
    hide();
}

void Banner::showMessage(Tone tone, const QString& title, const QString& detail) {
    m_tone = tone;
    setTone(this, tone);
    setTone(m_title, tone);
    m_glyph->setIcon(theme::icon(tone));
    m_title->setText(title);
    m_title->setHidden(title.isEmpty());
    m_detail->setText(detail);
    m_detail->setHidden(detail.isEmpty());
    setAccessibleName(fill("%1 %2", title, detail).trimmed());
    // Showing a widget that has no parent yet would open it as a window.
    if (parentWidget()) {
        show();
    } else {
        setAttribute(Qt::WA_WState_ExplicitShowHide, false);
    }
}

void Banner::showFailure(const QString& title, const Failure& failure) {
    showMessage(failure.kind() == FailureKind::Cancelled ? Tone::Neutral : Tone::Danger, title,
                failure.message());
}

void Banner::makeEdgeToEdge() {
    setProperty("edgeToEdge", true);
    m_row->setContentsMargins(theme::pageMargin, theme::gap, theme::pageMargin, theme::gap);
}

void Banner::addButton(QWidget* button) {
    m_row->setAlignment(m_glyph, Qt::AlignVCenter);
    m_row->addWidget(button, 0, Qt::AlignVCenter);
}

} // namespace chargeonce
