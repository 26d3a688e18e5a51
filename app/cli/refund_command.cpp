#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/refund/refund.h"

namespace chargeonce::cli {
namespace {

/// The options that `--yes` will need.
QStringList confirmationsFor(const RefundReport& refund) {
    QStringList needed;
    if (refund.needsTypedAmount) {
        needed.append("--confirm-amount, with the amount returned");
    }
    if (refund.needsTypedReference) {
        needed.append("--confirm-reference, with the reference again");
    }
    return needed;
}

void printPlan(const RefundReport& refund, Printout& text) {
    const RefundRuling& ruling = refund.ruling;
    std::vector<QStringList> rows{{"Returned", refund.reference.text(), toText(ruling.amount)}};
    for (const Charge& kept : refund.kept) {
        rows.push_back({"Kept", kept.reference.text(), toText(kept.held())});
    }
    rows.push_back(
        {"Fee lost", "Paystack keeps it", refund.lostFee ? toText(*refund.lostFee) : "not reported"});
    text.table({{}, {}, {{}, Printout::Align::Right}}, rows, 2);
}

void tell(const RefundReport& refund, Invocation& call, Report& report) {
    const RefundRuling& ruling = refund.ruling;
    const bool isPreview = !call.has("yes");
    // A script must never take a preview for the deed.
    const bool wouldAct = isPreview && refund.canGoAhead();
    Printout& text = report.text;
    text.gap();
    text.line(fill("%1: %2", refund.reference, wouldAct ? "Can go ahead" : labelOf(ruling.outcome)));
    text.line(ruling.explanation);
    if (refund.canGoAhead()) {
        printPlan(refund, text);
    }
    printOrders(refund.orders, call.zone(), text);
    text.list("It will:", refund.steps);
    text.list("Note:", ruling.warnings);
    text.list("With --yes, also give:", wouldAct ? confirmationsFor(refund) : QStringList());
    report.needsAttentionIf(!isDone(ruling.outcome));
    report.json = withAmount(
        {{"reference", refund.reference.text()},
         {"outcome", wouldAct ? "would_refund" : codeOf(ruling.outcome)},
         {"preview", isPreview},
         {"summary", ruling.explanation},
         {"ground", toJson(ruling.ground ? codeOf(*ruling.ground) : QString())},
         {"lost_fee_minor", refund.lostFee ? QJsonValue(qint64{refund.lostFee->minor}) : QJsonValue()},
         {"refund_reference", toJson(refund.refundReference)},
         {"refund_status", toJson(refund.refundStatus)},
         {"needs_amount", refund.needsTypedAmount},
         {"needs_reference", refund.needsTypedReference},
         {"warnings", QJsonArray::fromStringList(ruling.warnings)},
         {"charge", toJson(refund.charge)},
         {"kept", toJson(refund.kept)},
         {"orders", toJson(refund.orders)}},
        refund.canGoAhead() ? std::optional(ruling.amount) : std::nullopt);
}

} // namespace

void runRefund(Invocation& call, Report& report) {
    const RefundConsent consent{call.reason(), call.value("confirm-amount"), call.value("confirm-reference")};
    const Reference reference(call.arguments().first().trimmed());
    if (reference.isEmpty()) {
        rejectUsage("The reference is empty. Name the charge that is to go back.");
    }
    announceMode(call, report.text);
    tell(call.has("yes") ? refundCharge(call.session(), reference, consent)
                         : previewRefund(call.session(), reference),
         call, report);
    explainPreview(call, report.text);
}

} // namespace chargeonce::cli
