#include "ui/recovery/item_list.h"

#include "ui/lists/list_panel.h"
#include "ui/lists/repair_bar.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

ItemList::ItemList(Workers& workers, Navigator& navigator, Tense tense)
    : m_tense(tense), m_groups(new Tabs(labelsWithAll<ItemState>("All"), "itemGroup")),
      m_list(new ListPanel(workers, runItemColumns(), tense == Tense::Preview ? "item" : "result")),
      m_detail(makeParagraph({})) {
    m_detail->setContentsMargins(theme::pageMargin, theme::gap, theme::pageMargin, theme::gap);
    m_list->setEmptyState({theme::icon("check"), "Nothing here", "No item is in this group."});
    offerBulkRepair(m_list, navigator, [](const TableRow& row) {
        return std::vector{std::any_cast<const RunItem&>(row.record).reference};
    });

    QVBoxLayout* column = makeColumn(this, 0);
    QHBoxLayout* groups = addFilterRow(column);
    groups->addWidget(m_groups);
    groups->addStretch();
    column->addWidget(makeDivider());
    column->addWidget(m_list, 1);
    column->addWidget(makeDivider());
    column->addWidget(m_detail);
    setFocusProxy(m_list->table());

    connect(m_groups, &Tabs::currentChanged, this, &ItemList::applyGroup);
    connect(m_list, &ListPanel::cameUpEmpty, m_detail, &QLabel::clear);
    connect(m_list->table(), &RecordTable::rowChosen, this, [this](const TableRow& row) {
        const auto& item = std::any_cast<const RunItem&>(row.record);
        m_detail->setText(fill("%1: %2", item.subject(), item.summary));
    });
}

void ItemList::setSource(Source source) {
    m_source = std::move(source);
    m_counts.reset();
    m_groups->setCurrent(0);
    applyGroup();
}

void ItemList::setCounts(const ItemCounts& counts) {
    if (std::exchange(m_counts, counts) == counts) {
        return;
    }
    for (const auto& name : namesOf(ItemState{})) {
        const int position = positionOf(std::optional(name.value));
        const std::int64_t count = counts.contains(name.value) ? counts.at(name.value) : 0;
        m_groups->setLabel(position,
                           fill("%1  %2", standingOf(name.value, m_tense).label, groupedText(count)));
        m_groups->setShown(position, count > 0 || position == m_groups->current());
    }
    m_list->refresh();
}

void ItemList::applyGroup() {
    if (m_source) {
        m_list->setReader(m_source(valueAt<ItemState>(m_groups->current())));
    }
}

} // namespace chargeonce
