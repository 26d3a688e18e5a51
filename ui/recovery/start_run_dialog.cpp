#include "ui/recovery/start_run_dialog.h"

#include "models/fulfillment/rerun.h"
#include "models/replay/runner.h"
#include "ui/widgets/banner.h"

namespace chargeonce {

StartRunDialog::StartRunDialog(ShopWatch& watch, std::shared_ptr<const RunPreview> preview, QWidget* parent)
    : ChangeDialog(watch, "Start run", parent), m_preview(std::move(preview)) {
    const RunSettings& settings = m_preview->settings;
    const bool isReplay = settings.kind == RepairKind::Replay;
    const std::int64_t count = countsOf(m_preview->items)[ItemState::Waiting];
    banner().showMessage(Tone::Info,
                         isReplay ? "Replay " + counted(count, "webhook")
                                  : "Re-run fulfillment for " + counted(count, "payment"),
                         m_preview->selection + '.');
    addWarnings((isReplay ? QStringList() : deliveryWarnings(watch.profile())) + m_preview->notChecked);
    addSteps("What will happen",
             {"Read each item again from Paystack and the shop, and leave it if it is no longer due.",
              fill("%1, at most %2 a second.",
                   isReplay ? "Send its webhook once" : "Fulfill it under its row lock", settings.perSecond),
              "Judge it by its order. If items keep failing, the run stops itself."});
    setStage(Stage::Asking);
}

void StartRunDialog::confirm(const QString& reason) {
    watch().workers().run(
        Lane::Change, this,
        [preview = m_preview, reason](Session& session) { return createRun(session, *preview, reason); },
        [this](const Result<RunId>& id) {
            setStage(Stage::Over);
            if (id) {
                emit created(*id);
                accept();
            } else {
                showUnfinished(id.error());
            }
        });
}

} // namespace chargeonce
