#include "ui/recovery/recovery_page.h"

#include "ui/pages/page_parts.h"
#include "ui/recovery/outages_view.h"
#include "ui/recovery/preview_view.h"
#include "ui/recovery/runs_view.h"
#include "ui/recovery/workbench_view.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tabs.h"

#include <QStackedWidget>

namespace chargeonce {

RecoveryPage::RecoveryPage(ShopWatch& watch, Navigator& navigator) {
    auto* views = new Tabs({"Outages", "Repair", "Runs", "Workbench"}, "recoveryView");
    auto* outages = new OutagesView(watch);
    auto* preview = new PreviewView(watch, navigator);
    auto* runs = new RunsView(watch, navigator);
    auto* stack = new QStackedWidget;
    for (QWidget* view : std::initializer_list<QWidget*>{outages, preview, runs, new WorkbenchView(watch)}) {
        stack->addWidget(view);
    }
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Recovery", "Find an outage, preview its repair, and run it.")->addWidget(views);
    page->addWidget(stack, 1);
    setFocusProxy(outages);

    connect(views, &Tabs::currentChanged, this, [this, views, stack] {
        stack->setCurrentIndex(views->current());
        setFocusProxy(stack->currentWidget());
    });
    const auto open = [this, views, stack, &navigator](QWidget* view) {
        views->setCurrent(stack->indexOf(view));
        emit navigator.pageRequested(this);
    };
    const auto repair = [open, preview](RepairKind kind, const RepairSelection& selection) {
        open(preview);
        preview->previewFor(kind, selection);
    };
    connect(&navigator, &Navigator::recoveryRequested, this, [open, outages] { open(outages); });
    connect(&navigator, &Navigator::bulkRepairRequested, this,
            [repair](RepairKind kind, const std::vector<Reference>& references) {
                repair(kind, {.references = references});
            });
    connect(outages, &OutagesView::repairRequested, this,
            [repair](const RepairSelection& selection) { repair(RepairKind::Replay, selection); });
    connect(preview, &PreviewView::runCreated, this, [open, runs](RunId id) {
        open(runs);
        runs->start(id);
    });
}

} // namespace chargeonce
