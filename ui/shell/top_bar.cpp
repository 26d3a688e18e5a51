#include "ui/shell/top_bar.h"

#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tabs.h"

#include <QMenu>

namespace chargeonce {
namespace {

QWidget* makeModeLabel(Mode mode, bool isSimulated) {
    const bool isLive = mode == Mode::Live && !isSimulated;
    const QString meaning = isLive ? "real money" : "no real money";
    QLabel* label =
        makeLabel(fill("%1 · %2", modeWord(mode, isSimulated).toUpper(), meaning), TextStyle::Strong);
    label->setObjectName("mode");
    label->setProperty("mode", isSimulated ? "simulated" : codeOf(mode));
    return label;
}

} // namespace

QString modeWord(Mode mode, bool isSimulated) {
    return isSimulated ? "Simulated" : labelOf(mode);
}

TopBar::TopBar(Mode mode, const std::optional<Simulation>& simulation)
    : m_search(
          makeSearchField("Look up a reference, order id, e-mail, or card digits and amount", "search")) {
    m_search->setMaximumWidth(560);
    m_search->setMaxLength(320);
    QLabel* hint = makeLabel("Ctrl K", TextStyle::Caption);
    hint->setProperty("role", "keycap");
    QHBoxLayout* inside = makeRow(m_search, 0, theme::tightGap + 2);
    inside->addStretch();
    inside->addWidget(hint);
    m_search->setTextMargins(0, 0, 48, 0);

    QHBoxLayout* row = makeRow(this);
    row->setContentsMargins(theme::pageMargin, theme::gap + 2, theme::pageMargin, theme::gap + 2);
    row->addWidget(m_search, 1);
    row->addStretch();
    if (simulation) {
        row->addWidget(makeProtectionSwitch(*simulation));
        row->addWidget(makeTroubleButton(*simulation));
    }
    row->addWidget(makeModeLabel(mode, simulation.has_value()));

    connect(m_search, &QLineEdit::returnPressed, this, [this] {
        if (const QString text = m_search->text().trimmed(); !text.isEmpty()) {
            emit searched(text);
        }
    });
}

QWidget* TopBar::makeProtectionSwitch(const Simulation& simulation) {
    const QStringList labels{"With gateway", "Without"};
    auto* choice = new Tabs(labels, "protection");
    connect(choice, &Tabs::currentChanged, this, [this, choice, setProtected = simulation.setProtected] {
        const bool isProtected = choice->current() == 0;
        emit troubleStarted(isProtected ? "With the gateway" : "Without the gateway",
                            setProtected(isProtected));
    });
    return choice;
}

QWidget* TopBar::makeTroubleButton(const Simulation& simulation) {
    QPushButton* button = makeButton("Make trouble", "makeTrouble", ButtonKind::Secondary, "flask");
    auto* menu = new QMenu(button);
    for (const Simulation::Stunt& trouble : simulation.troubles) {
        menu->addAction(trouble.label, this,
                        [this, trouble] { emit troubleStarted(trouble.label, trouble.start()); });
    }
    button->setMenu(menu);
    return button;
}

void TopBar::focusSearch() {
    m_search->setFocus(Qt::ShortcutFocusReason);
    m_search->selectAll();
}

void TopBar::setSearchText(const QString& text) {
    m_search->setText(text);
}

} // namespace chargeonce
