#include "ui/shell/sidebar.h"

#include "models/items/standings.h"
#include "ui/pages/assurance_text.h"
#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QActionGroup>
#include <QMenu>
#include <QShortcut>

namespace chargeonce {
namespace {

QPushButton* makeEntry(const QString& label, const QString& name, const QString& iconName) {
    QPushButton* button = makeButton(label, name, ButtonKind::Row, iconName);
    button->setIconSize({theme::iconSize + theme::gap, theme::iconSize});
    return button;
}

QPushButton* makeAppearanceButton() {
    QPushButton* button = makeEntry("Appearance", "appearance", "contrast");
    auto* menu = new QMenu(button);
    auto* group = new QActionGroup(menu);
    const Appearance saved = theme::savedAppearance();
    for (const auto& name : namesOf(Appearance{})) {
        QAction* action = menu->addAction(name.label, [appearance = name.value] {
            theme::saveAppearance(appearance);
            theme::apply(appearance);
        });
        action->setCheckable(true);
        action->setChecked(name.value == saved);
        group->addAction(action);
    }
    // With `setMenu`, the style would drop this button's padding and pull it out of line.
    QObject::connect(button, &QPushButton::clicked, menu, [button, menu] {
        menu->popup(button->mapToGlobal(QPoint(0, -menu->sizeHint().height())));
    });
    return button;
}

} // namespace

Sidebar::Sidebar(ShopWatch& watch) : m_pages(makeColumn(nullptr, 2)) {
    setProperty("role", "canvas");
    setAccessibleName("Pages");
    setFixedWidth(218);

    QVBoxLayout* names = makeColumn(nullptr, 0);
    names->addWidget(makeElidedLabel(watch.profile().name, TextStyle::Strong));
    names->addWidget(makeElidedLabel("ChargeOnce", TextStyle::Caption));
    QHBoxLayout* identity = makeRow(nullptr, theme::gap + 2);
    identity->setContentsMargins(theme::tightGap, 0, 0, theme::padding);
    identity->addWidget(new Glyph(theme::logo(), 30));
    identity->addLayout(names, 1);
    QPushButton* switchShop = makeEntry("Switch shop", "switchShop", "swap");

    QVBoxLayout* column = makeColumn(this, 2, theme::wideGap);
    column->addLayout(identity);
    column->addLayout(m_pages);
    column->addStretch();
    column->addLayout(makeFreshness(watch));
    column->addWidget(makeDivider());
    column->addSpacing(theme::gap);
    column->addWidget(makeAppearanceButton());
    column->addWidget(switchShop);

    connect(&m_group, &QButtonGroup::idClicked, this, &Sidebar::pageChosen);
    connect(switchShop, &QPushButton::clicked, this, &Sidebar::switchShopRequested);
}

QLayout* Sidebar::makeFreshness(ShopWatch& watch) {
    QVBoxLayout* column = makeColumn();
    column->setContentsMargins(theme::gap + 2, 0, theme::tightGap, theme::wideGap);
    const auto sources = namedSources(watch.health());
    for (std::size_t position = 0; position < sources.size(); ++position) {
        auto* glyph = new Glyph({}, theme::iconSize - 2);
        QLabel* state = makeLabel({}, TextStyle::Caption);
        QHBoxLayout* row = makeRow();
        row->addWidget(glyph);
        row->addWidget(makeElidedLabel(sources[position].first, TextStyle::Caption), 1);
        row->addWidget(state);
        column->addLayout(row);

        const auto update = [&watch, position, glyph, state] {
            const Standing standing =
                standingOf(namedSources(watch.health())[position].second, currentTime());
            glyph->setIcon(standing.tone == Tone::Info ? theme::icon("clock", Tone::Info)
                                                       : theme::icon(standing.tone));
            state->setText(standing.label);
            setTone(state, standing.tone == Tone::Good ? Tone::Neutral : standing.tone);
        };
        connect(&watch, &ShopWatch::statusChanged, this, update);
        update();
    }
    return column;
}

void Sidebar::addPage(const QString& label, const QString& iconName) {
    const int position = static_cast<int>(m_counts.size());
    QPushButton* button = makeEntry(label, "go" + label, iconName);
    button->setCheckable(true);
    if (position < 10) {
        // A button's own shortcut waits for a press animation, and keys typed meanwhile would go astray.
        const QKeySequence keys(fill("Ctrl+%1", (position + 1) % 10));
        new QShortcut(keys, button, button, &QPushButton::click);
        button->setToolTip(keys.toString(QKeySequence::NativeText));
    }
    m_counts[label] = makeLabel({}, TextStyle::Caption);
    QHBoxLayout* row = makeRow(button, 0, theme::gap);
    row->addStretch();
    row->addWidget(m_counts[label]);
    m_group.addButton(button, position);
    m_pages->addWidget(button);
}

void Sidebar::setCurrent(int position) {
    m_group.button(position)->setChecked(true);
}

void Sidebar::setCount(const QString& label, const QString& count) {
    m_counts.at(label)->setText(count);
    m_counts.at(label)->parentWidget()->setAccessibleDescription(count);
}

} // namespace chargeonce
