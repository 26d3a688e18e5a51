#pragma once

#include "models/jobs/shop_watch.h"
#include "models/replay/run_preview.h"

#include <QWidget>

class QPushButton;

namespace chargeonce {

class Banner;
class ItemList;
class Navigator;
class SelectionForm;
class StateView;

/// Chooses what to repair, shows what would happen to each item, and starts the run.
class PreviewView : public QWidget {
    Q_OBJECT

public:
    PreviewView(ShopWatch& watch, Navigator& navigator);

    void previewFor(RepairKind kind, const RepairSelection& selection);

signals:
    void runCreated(chargeonce::RunId id);

private:
    void forget();
    void preview();
    void showPreview(Result<RunPreview> result);
    void askToStart();
    std::vector<Reference> ignoredReferences() const;

    ShopWatch& m_watch;
    SelectionForm* m_form;
    Banner* m_summary;
    QPushButton* m_start;
    QPushButton* m_rerunIgnored;
    QPushButton* m_cancel;
    ItemList* m_items;
    StateView* m_states;
    std::shared_ptr<const RunPreview> m_preview;
    JobPool m_pool; ///< A preview can wait minutes for the rate limit, which no other page should share.
    LatestJob m_job;
};

} // namespace chargeonce
