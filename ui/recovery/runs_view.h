#pragma once

#include "models/jobs/shop_watch.h"
#include "models/replay/run.h"

#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace chargeonce {

class Badge;
class Banner;
class ItemList;
class ListPanel;
class Navigator;

/// The workspace's runs beside the chosen one's progress and results. It works on those started here, and
/// pauses them when it closes.
class RunsView : public QWidget {
    Q_OBJECT

public:
    RunsView(ShopWatch& watch, Navigator& navigator);

    void start(RunId id);

private:
    QWidget* makeDetail();
    void choose(RunId id);
    void read();
    void showRun(const Run& run);
    void change(void (*apply)(Session&, RunId));
    void offerRerun(const Run& run);

    ShopWatch& m_watch;
    Navigator& m_navigator;
    ListPanel* m_list;
    QLabel* m_title;
    QLabel* m_caption;
    Badge* m_state;
    QProgressBar* m_progress;
    Banner* m_notice;
    Banner* m_problem;
    QPushButton* m_pause;
    QPushButton* m_resume;
    QPushButton* m_cancel;
    QPushButton* m_retry;
    ItemList* m_items;
    QWidget* m_detail;
    std::optional<RunId> m_chosen;
    std::optional<RunId> m_working;
    JobPool m_pool{2}; ///< The second tells at once that the first is busy.
    LatestJob m_read;
    std::vector<Reference> m_unrepaired;
    std::optional<ItemCounts> m_unrepairedAt; ///< The counts for which they were read.
    LatestJob m_unrepairedRead;
};

} // namespace chargeonce
