#pragma once

#include "models/replay/run_rows.h"

#include <QWidget>

class QLabel;

namespace chargeonce {

class ListPanel;
class Navigator;
class Tabs;

/// The items of a preview or a run, with a tab for each group of results.
class ItemList : public QWidget {
public:
    using Source = std::function<PageReader(std::optional<ItemState>)>;

    ItemList(Workers& workers, Navigator& navigator, Tense tense);

    void setSource(Source source);
    /// Also reads the rows again, if a count has changed.
    void setCounts(const ItemCounts& counts);

private:
    void applyGroup();

    Tense m_tense;
    Tabs* m_groups;
    ListPanel* m_list;
    QLabel* m_detail;
    Source m_source;
    std::optional<ItemCounts> m_counts;
};

} // namespace chargeonce
