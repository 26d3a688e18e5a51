#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/lookup/lookup.h"
#include "models/lookup/verification.h"

namespace chargeonce::cli {
namespace {

QJsonArray timelineJson(const std::vector<TimelineEvent>& timeline) {
    QJsonArray events;
    for (const TimelineEvent& event : timeline) {
        events.append(withAmount({{"at", toJson(event.at)},
                                  {"kind", codeOf(event.kind)},
                                  {"title", event.title},
                                  {"detail", toJson(event.detail)},
                                  {"reference", toJson(event.reference)}},
                                 event.amount));
    }
    return events;
}

void printTimeline(const std::vector<TimelineEvent>& timeline, const QTimeZone& zone, Printout& text) {
    std::vector<QStringList> rows;
    rows.reserve(timeline.size());
    for (const TimelineEvent& event : timeline) {
        rows.push_back({event.at ? localText(*event.at, zone) : "not recorded", event.title,
                        amountText(event.amount), event.reference.text(), event.detail});
    }
    text.table({{"When"}, {"Event"}, {"Amount", Printout::Align::Right}, {"Reference"}, {"Detail"}}, rows);
}

void printReply(const QString& reply, Printout& text) {
    if (reply.isEmpty()) {
        return;
    }
    text.gap();
    text.line("Reply to the customer:");
    for (const QString& line : reply.split('\n')) {
        if (line.isEmpty()) {
            text.gap();
        }
        text.line(line, 2);
    }
    text.gap();
}

QJsonObject verificationJson(const Verification& verified) {
    QJsonArray fields;
    for (const ComparedField& field : verified.fields) {
        fields.append(QJsonObject{{"label", field.label},
                                  {"paystack", field.atPaystack},
                                  {"shop", field.inShop},
                                  {"differs", field.differs}});
    }
    return {{"reference", verified.reference.text()},
            {"agreement", codeOf(verified.agreement)},
            {"summary", verified.summary},
            {"charge", toJson(verified.charge)},
            {"orders", toJson(verified.orders)},
            {"fields", fields},
            {"findings", toJson(verified.findings)}};
}

void printVerification(const Verification& verified, Printout& text) {
    text.gap();
    text.line(fill("%1: %2", verified.reference, labelOf(verified.agreement)));
    text.line(verified.summary);
    std::vector<QStringList> rows;
    rows.reserve(verified.fields.size());
    for (const ComparedField& field : verified.fields) {
        rows.push_back({field.label, field.atPaystack, field.inShop, field.differs ? "<- differs" : ""});
    }
    text.table({{"Field"}, {"Paystack"}, {"Shop"}, {}}, rows, 2);
    for (const Finding& finding : verified.findings) {
        printAdvice(finding.advice, text);
    }
}

} // namespace

void runLookup(Invocation& call, Report& report) {
    const LookupResult found =
        lookUp(call.session(), call.arguments().join(' '),
               call.has("offline") ? LookupDepth::Stored : LookupDepth::Live, call.progress());
    const Verdict& verdict = found.verdict;
    report.json = {{"verdict", codeOf(verdict.kind)},
                   {"headline", verdict.headline},
                   {"explanation", toJson(verdict.explanation)},
                   {"reply", toJson(verdict.reply)},
                   {"customers", toJson(found.customers)},
                   {"findings", toJson(found.findings)},
                   {"orders", toJson(found.evidence.orders)},
                   {"charges", toJson(found.evidence.charges)},
                   {"timeline", timelineJson(found.timeline)},
                   {"coverage", found.coverage},
                   {"not_checked", QJsonArray::fromStringList(found.notChecked)}};
    report.text.line(verdict.headline);
    report.text.line(verdict.explanation);
    report.text.list("Customer:", toTexts(found.customers));
    for (const Finding& finding : found.findings) {
        printAdvice(finding.advice, report.text);
    }
    printTimeline(found.timeline, call.zone(), report.text);
    printReply(verdict.reply, report.text);
    report.text.line(found.coverage);
    report.text.list("Not checked:", found.notChecked);
    report.needsAttentionIf(verdict.hasOpenMatter || verdict.kind == VerdictKind::ChargedTwice ||
                            verdict.kind == VerdictKind::CannotTell);
    if (found.paystackFailure) {
        report.fail(*found.paystackFailure);
    }
}

void runVerify(Invocation& call, Report& report) {
    const std::vector<Reference> references = call.references();
    QJsonArray results;
    const auto finished = attempt([&] {
        for (const Reference& reference : references) {
            call.progress()(fill("Verifying %1 of %2", results.size() + 1, references.size()));
            const Verification verified = verifyReference(call.session(), reference);
            results.append(verificationJson(verified));
            printVerification(verified, report.text);
            report.needsAttentionIf(verified.agreement != Agreement::Agrees || !verified.findings.empty());
        }
    });
    const QStringList left = toTexts(references).mid(results.size());
    report.json = {{"results", results}, {"not_checked", QJsonArray::fromStringList(left)}};
    report.text.list("Not checked:", left);
    if (!finished) {
        report.fail(finished.error());
    }
}

} // namespace chargeonce::cli
