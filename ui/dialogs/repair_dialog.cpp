#include "ui/dialogs/repair_dialog.h"

#include "models/fulfillment/rerun.h"
#include "models/items/standings.h"
#include "models/replay/replay.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"

#include <QLineEdit>

namespace chargeonce {

RepairDialog::RepairDialog(ShopWatch& watch, RepairKind kind, Reference reference, QWidget* parent)
    : ChangeDialog(watch, labelOf(kind), parent), m_kind(kind), m_reference(std::move(reference)) {
    showChecking(m_reference.text());
    watch.workers().run(
        Lane::Network, this,
        [kind, reference = m_reference](Session& session) {
            return kind == RepairKind::Rerun ? previewRerun(session, reference)
                                             : previewReplay(session, reference);
        },
        [this](const Result<RepairReport>& preview) { showPreview(preview); });
}

void RepairDialog::showPreview(const Result<RepairReport>& preview) {
    if (!preview) {
        banner().showFailure("Nothing was changed", preview.error());
        setStage(Stage::Over);
        return;
    }
    const bool canGoAhead = preview->outcome == RepairOutcome::Fulfilled;
    banner().showMessage(canGoAhead ? Tone::Info : toneOf(preview->outcome),
                         canGoAhead ? "Preview" : labelOf(preview->outcome), preview->summary);
    showReport(*preview, "What will happen");
    if (canGoAhead && preview->needsTypedReference) {
        m_typedReference =
            askToType("Type the reference", "typedReference",
                      [report = *preview](const QString& typed) { return report.isItsReference(typed); });
    }
    setStage(canGoAhead ? Stage::Asking : Stage::Over);
    if (preview->outcome == RepairOutcome::AlreadyFulfilled) {
        watch().refresh();
    }
}

void RepairDialog::confirm(const QString& reason) {
    const QString typed = m_typedReference != nullptr ? m_typedReference->text() : QString();
    watch().workers().run(
        Lane::Change, this,
        [kind = m_kind, reference = m_reference, reason, typed](Session& session) {
            return kind == RepairKind::Rerun
                       ? rerunFulfillment(session, reference, reason, typed)
                       : replayWebhook(session, reference, reason, /*signsHere=*/false, typed);
        },
        [this](const Result<RepairReport>& result) { showResult(result); });
}

void RepairDialog::showResult(const Result<RepairReport>& result) {
    if (result) {
        banner().showMessage(toneOf(result->outcome), labelOf(result->outcome), result->summary);
        showReport(*result, "Steps taken");
    } else {
        showUnfinished(result.error());
        clearLayout(body());
    }
    // Even after a failure there is no second press: another try starts from a fresh preview.
    setStage(Stage::Over);
    watch().noteRepair();
}

void RepairDialog::showReport(const RepairReport& report, const QString& stepsTitle) {
    clearLayout(body());
    addWarnings(report.warnings);
    auto* facts = new Facts(watch().zone());
    facts->add("Reference", report.reference.text(), TextStyle::Mono);
    if (const auto& charge = report.charge) {
        facts->add("Charge",
                   fill("%1 · %2 · %3", charge->statusLabel(), charge->amount, charge->paymentMethod()));
        facts->add("Customer", charge->email.text());
    }
    for (const Order& order : report.orders) {
        facts->add("Order", orderSummary(order));
    }
    body()->addWidget(facts);
    addSteps(stepsTitle, report.steps);
}

} // namespace chargeonce
