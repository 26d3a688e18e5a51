#include "ui/dialogs/refund_dialog.h"

#include "ui/evidence/facts.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

RefundDialog::RefundDialog(ShopWatch& watch, Navigator& navigator, Reference reference, QWidget* parent)
    : ChangeDialog(watch, "Refund", parent), m_navigator(navigator), m_reference(std::move(reference)) {
    showChecking(m_reference.text());
    watch.workers().run(
        Lane::Network, this,
        [reference = m_reference](Session& session) { return previewRefund(session, reference); },
        [this](const Result<RefundReport>& preview) { showPreview(preview); });
}

void RefundDialog::showPreview(const Result<RefundReport>& preview) {
    if (!preview) {
        banner().showFailure("Nothing was refunded", preview.error());
        setStage(Stage::Over);
        return;
    }
    if (!preview->canGoAhead()) {
        // Our copy was behind, or the button would not have been there.
        showResult(preview);
        return;
    }
    m_previewed = preview->ruling.amount;
    banner().showMessage(Tone::Info, fill("Return %1 to the customer", m_previewed),
                         preview->ruling.explanation + " No order is changed.");
    showReport(*preview);
    if (preview->needsTypedAmount) {
        m_typedAmount =
            askToType("Type the amount", "typedAmount",
                      [report = *preview](const QString& typed) { return report.isItsAmount(typed); });
    }
    if (preview->needsTypedReference) {
        m_typedReference =
            askToType("Type the reference", "typedReference",
                      [report = *preview](const QString& typed) { return report.isItsReference(typed); });
    }
    setStage(Stage::Asking);
}

void RefundDialog::confirm(const QString& reason) {
    const auto textOf = [](const QLineEdit* field) { return field != nullptr ? field->text() : QString(); };
    const RefundConsent consent{reason, textOf(m_typedAmount), textOf(m_typedReference), m_previewed};
    watch().workers().run(
        Lane::Change, this,
        [reference = m_reference, consent](Session& session) {
            return refundCharge(session, reference, consent);
        },
        [this](const Result<RefundReport>& result) { showResult(result); });
}

void RefundDialog::showResult(const Result<RefundReport>& result) {
    if (result) {
        const RefundOutcome outcome = result->ruling.outcome;
        banner().showMessage(isDone(outcome) ? Tone::Good : Tone::Danger, labelOf(outcome),
                             result->ruling.explanation);
        showReport(*result);
        if (isDone(outcome)) {
            offerReply();
        }
    } else {
        showUnfinished(result.error());
        clearLayout(body());
    }
    // Even after a failure there is no second press: another try starts from a fresh preview.
    setStage(Stage::Over);
    watch().noteRepair();
}

void RefundDialog::showReport(const RefundReport& report) {
    clearLayout(body());
    addWarnings(report.ruling.warnings);
    const auto describe = [this](const Charge& charge, Money amount) {
        return fill("%1 · %2\n%3 · %4", charge.reference, amount, charge.paymentMethod(),
                    localText(charge.happenedAt(), watch().zone()));
    };
    auto* facts = new Facts(watch().zone());
    if (const auto& charge = report.charge) {
        facts->add("Customer", charge->email.text());
        facts->add(report.canGoAhead() ? "Returned" : "Charge",
                   describe(*charge, report.canGoAhead() ? report.ruling.amount : charge->amount));
    }
    for (const Charge& kept : report.kept) {
        facts->add("Kept", describe(kept, kept.held()));
    }
    if (report.canGoAhead()) {
        facts->add("Fee lost", report.lostFee ? fill("%1, which Paystack keeps", *report.lostFee)
                                              : "Paystack keeps its fee, and does not say how much");
    }
    for (const Order& order : report.orders) {
        facts->add("Order", orderSummary(order));
    }
    if (!report.refundStatus.isEmpty()) {
        facts->add("Refund", fill("%1 · %2", report.refundReference, report.refundStatus));
    }
    body()->addWidget(facts);
}

void RefundDialog::offerReply() {
    QPushButton* reply = makeButton("Reply to the customer", "showReply", ButtonKind::Primary);
    connect(reply, &QPushButton::clicked, this, [this] {
        accept();
        emit m_navigator.lookupRequested(m_reference.text());
    });
    addClosingButton(reply);
}

} // namespace chargeonce
