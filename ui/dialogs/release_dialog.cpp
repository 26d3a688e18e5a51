#include "ui/dialogs/release_dialog.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

ReleaseDialog::ReleaseDialog(ShopWatch& watch, KeyId id, QWidget* parent)
    : ChangeDialog(watch, "Release key", parent), m_id(std::move(id)) {
    banner().showMessage(Tone::Neutral, "Checking first", "Reading the key again. Nothing is changed yet.");
    setStage(Stage::Checking);
    watch.workers().run(
        Lane::Network, this, [id = m_id](Session& session) { return previewRelease(session, id); },
        [this](const Result<ReleaseReport>& preview) { showPreview(preview); });
}

void ReleaseDialog::showPreview(const Result<ReleaseReport>& preview) {
    if (!preview) {
        banner().showFailure("Nothing was changed", preview.error());
        setStage(Stage::Over);
        return;
    }
    if (preview->outcome != ReleaseOutcome::Released || !preview->key) {
        showResult(preview);
        return;
    }
    m_previewed = preview->key->token;
    banner().showMessage(Tone::Info, "Preview", preview->summary);
    showKey(*preview);
    addSteps("What will happen", preview->steps);
    setStage(Stage::Asking);
}

void ReleaseDialog::confirm(const QString& reason) {
    watch().workers().run(
        Lane::Change, this,
        [id = m_id, reason, previewed = m_previewed](Session& session) {
            return releaseKey(session, id, reason, previewed);
        },
        [this](const Result<ReleaseReport>& result) {
            showResult(result);
            watch().noteTriage();
        });
}

void ReleaseDialog::showResult(const Result<ReleaseReport>& result) {
    clearLayout(body());
    if (result) {
        banner().showMessage(result->outcome == ReleaseOutcome::Released ? Tone::Good : Tone::Danger,
                             labelOf(result->outcome), result->summary);
    } else {
        showUnfinished(result.error());
    }
    setStage(Stage::Over);
}

void ReleaseDialog::showKey(const ReleaseReport& report) {
    addWarnings(report.warnings);
    auto* facts = new Facts(watch().zone());
    facts->add("Key", m_id.key, TextStyle::Mono);
    facts->add("Route", m_id.route());
    if (report.key) {
        facts->add("State", standingOf(report.key->stateAt(currentTime())));
        facts->add("Claimed", report.key->claimedAt);
    }
    body()->addWidget(facts);
}

} // namespace chargeonce
