#include "app/cli/reconcile_commands.h"

#include "app/cli/review_records.h"
#include "models/files/review_files.h"
#include "models/reconcile/review_actions.h"

#include <QFileInfo>

namespace chargeonce::cli {
namespace {

Reconciliation review(Invocation& call) {
    if (!call.has("from")) {
        rejectUsage("Name the period, as in --from 2027-01-01 --to 2027-01-31.");
    }
    if (call.has("file") && call.value("file").isEmpty()) {
        rejectUsage("--file is empty. Name the export that was saved from Paystack's dashboard.");
    }
    const Period period = *call.period();
    return reconcile(call.session(),
                     {toDateTime(period.from, call.zone()).date(),
                      toDateTime(period.to - 1us, call.zone()).date(), call.value("file"),
                      call.has("offline")},
                     call.progress());
}

/// A charge by its reference or transaction id, or else an order by its id or reference.
ReviewRow findRow(const Reconciliation& reviewed, const QString& name) {
    std::optional<ReviewRow> found;
    reviewed.forEachRow({.search = name}, [&](const ReviewRow& row) {
        const bool isNamed = row.reference.text() == name ||
                             (row.isCharge ? row.transaction && toText(*row.transaction) == name
                                           : row.orderIds.front().text() == name);
        if (isNamed && (!found || (row.isCharge && !found->isCharge))) {
            found = row;
        }
    });
    if (!found) {
        rejectUsage(fill(
            "The period has no row \"%1\". Name a reference that `reconcile` lists, or the id of an order "
            "that it lists without a charge.",
            name));
    }
    return *found;
}

/// A payment that is known only from a file has to be found in it.
ReviewRow namedPayment(Invocation& call) {
    const QString name = call.arguments().first().trimmed();
    if (name.isEmpty()) {
        rejectUsage("The reference is empty. Name the payment.");
    }
    return call.has("from") || call.has("file") ? findRow(review(call), name)
                                                : ReviewRow{.reference = Reference(name)};
}

void runReconcile(Invocation& call, Report& report) {
    if (call.has("out")) {
        formatToWrite(call.value("out"), reportFormats);
        if (QFileInfo::exists(call.value("out")) &&
            QFileInfo(call.value("out")) == QFileInfo(call.value("file"))) {
            rejectUsage("--out would replace the export that --file names. Choose another name.");
        }
    }
    RowFilter filter = call.has("group") ? RowFilter{.group = chosen<Group>("group", call.value("group"))}
                                         : RowFilter{.exceptionsOnly = true};
    filter.search = call.value("search");
    const PageRequest page{.limit = call.limit()};
    const Reconciliation reviewed = review(call);
    tellReview(reviewed, reviewed.rows(filter, page), report);
    report.needsAttentionIf(reviewed.exceptionCount() > 0 || reviewed.wrongPayoutCount() > 0);
    report.notKnownIf(!reviewed.notChecked.isEmpty());
    if (call.has("out")) {
        writeReconciliation(reviewed, call.value("out"), call.session().cancellation(), call.progress());
        report.text.gap();
        report.text.line(fill("Wrote %1.", call.value("out")));
    }
    if (reviewed.paystackFailure) {
        report.failure = reviewed.paystackFailure;
        report.status = ExitStatus::NotKnown;
    }
}

void runExplain(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const ReviewRow row = findRow(review(call), call.arguments().first().trimmed());
    explainRow(call.session(), row, reason);
    report.json = {{"outcome", "explained"}, {"group", codeOf(row.group)}};
    report.text.line(fill("Explained: %1 It stays under \"%2\".", row.note, labelOf(row.group)));
}

void tellChange(Invocation& call, Report& report, const char* done, const QString& summary) {
    report.json["outcome"] = call.has("yes") ? done : "preview";
    report.json["preview"] = !call.has("yes");
    report.json["summary"] = summary;
    report.text.gap();
    report.text.line(summary);
    explainPreview(call, report.text);
}

void runTie(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const ReviewRow payment = namedPayment(call);
    const OrderId order(call.arguments().last().trimmed());
    announceMode(call, report.text);
    const QString preview = previewTie(call.session(), payment, order);
    if (call.has("yes")) {
        tieByHand(call.session(), payment, order, reason);
    }
    tellChange(call, report, "tied", call.has("yes") ? "Tied. " + preview : preview);
}

void runUntie(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const ReviewRow payment = namedPayment(call);
    announceMode(call, report.text);
    const OrderId order = tiedOrderOf(call.session(), payment);
    if (call.has("yes")) {
        undoTie(call.session(), payment, reason);
    }
    tellChange(call, report, "untied",
               fill(call.has("yes") ? "%1 no longer counts toward order %2."
                                    : "%1 will no longer count toward order %2.",
                    call.arguments().first(), order));
}

void runSignOff(Invocation& call, Report& report) {
    const QString reason = call.reason();
    Reconciliation reviewed = review(call);
    const auto signedOff = attempt([&] {
        if (reviewed.paystackFailure) {
            throw Failure(*reviewed.paystackFailure);
        }
        if (reviewed.signOff && reviewed.signOff->changeCount == 0) {
            return;
        }
        if (const QString obstacle = signOffObstacle(reviewed); !obstacle.isEmpty()) {
            throw Failure(FailureKind::Refused, obstacle);
        }
        if (call.has("yes")) {
            reviewed = signOff(call.session(), reviewed, reason, call.progress());
        }
    });
    tellReview(reviewed, reviewed.rows({.unexplainedOnly = true}, {.limit = call.limit()}), report);
    if (!signedOff) {
        throw Failure(signedOff.error());
    }
    const bool isSigned = reviewed.signOff && reviewed.signOff->changeCount == 0;
    tellChange(
        call, report, "signed_off",
        fill(isSigned ? "The period is signed off, with %1." : "The period can be signed off, with %1.",
             counted(reviewed.unexplainedCount(), "unexplained exception") +
                 (reviewed.wrongPayoutCount() > 0
                      ? " and " + counted(reviewed.wrongPayoutCount(), "wrong payout")
                      : QString())));
}

} // namespace

std::vector<Command> reconcileCommands() {
    // The bare command comes last, since the first whose words match is the one that runs.
    return {{"reconcile explain",
             "REFERENCE --from DAY [--to DAY] [--file FILE] --reason TEXT",
             1,
             1,
             "Record why a row of a review is as it is",
             {"An order that has no charge can be named by its id. The row stays in its group."},
             runExplain},
            {"reconcile tie",
             "REFERENCE ORDER [--from DAY [--to DAY] --file FILE] --reason TEXT [--yes]",
             2,
             2,
             "Tie a stray payment to an order by hand",
             {"Alerts, lookup, fulfillment and refunds then count it toward that order.",
              "Without a Paystack key, name the period and the export that lists the payment."},
             runTie},
            {"reconcile untie",
             "REFERENCE [--from DAY [--to DAY] --file FILE] --reason TEXT [--yes]",
             1,
             1,
             "Undo a tie that was made by hand",
             {},
             runUntie},
            {"reconcile sign-off",
             "--from DAY [--to DAY] [--file FILE] --reason TEXT [--yes]",
             0,
             0,
             "Freeze a period, so that later changes are shown against it",
             {"A period that was not fully checked is refused."},
             runSignOff},
            {"reconcile",
             "--from DAY [--to DAY] [--file FILE] [--out FILE] [--offline] [--group GROUP] [--search TEXT] "
             "[--limit N]",
             0,
             0,
             "Account for every charge and fulfilled order of a period",
             {"Lists the exceptions, or the rows of --group. Exits 1 if there are exceptions.",
              "--file needs no Paystack key. See also: reconcile explain, tie, untie and sign-off."},
             runReconcile}};
}

} // namespace chargeonce::cli
