#include "models/reconcile/review_notes.h"

#include "models/findings/coverage.h"
#include "models/reconcile/late_payments.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

#include <QFileInfo>

namespace chargeonce {
namespace {

QStringList sentencesOn(const Doubts& doubts) {
    QStringList sentences;
    const auto add = [&](std::int64_t count, const char* noun, const char* pattern) {
        if (count > 0) {
            sentences.append(fill(pattern, counted(count, noun)));
        }
    };
    add(std::ssize(doubts.toVerify), "reference",
        "%1 with no payment in what was read: not verified with Paystack.");
    add(doubts.unknownStatuses, "order",
        "%1 whose status is in none of the profile's lists: add it to fulfilled, open or cancelled under "
        "[orders].");
    add(doubts.unreadableAmounts, "order",
        "The amounts of %1: the amount or currency is empty or unreadable. Check orders.amount in the "
        "profile.");
    add(doubts.waiting, "charge", "%1 paid in the last 15 minutes: too recent to judge.");
    add(doubts.unlistedReversals, "charge",
        "What is going back on %1: there is a reversal, and no refund is on record.");
    add(doubts.missingFromFile, "charge",
        "%1 that Paystack has as paid in this period, and the file does not: export the whole period again.");
    add(doubts.unidentified, "row",
        "%1 of the file with no reference, and an id that neither Paystack's records nor the shop's webhooks "
        "name: export with the Reference column.");
    return sentences;
}

ReviewSource describeShop(Session& session, const Doubts& doubts, Reconciliation& review) {
    QStringList said{fill("Read %1 at %2.", counted(session.mirror().orderCount(), "order"),
                          localText(review.madeAt, review.zone)),
                     replicaNote(session)};
    said += session.shop().layout().notes().filter("orders.email");
    if (doubts.undatedOrders > 0) {
        said.append(fill("Shown in every period, for want of a readable date or a payment: %1.",
                         counted(doubts.undatedOrders, "fulfilled order")));
    }
    review.notChecked += shopGapsIn(session);
    said.removeAll("");
    return {"Shop", said.join(' ')};
}

} // namespace

void describeCoverage(Session& session, Period listed, const Doubts& doubts,
                      const std::optional<ExportSummary>& file, Reconciliation& review) {
    if (review.period.to > review.madeAt) {
        review.notes.append(
            fill("Anything after %1: the period is not over.", localText(review.madeAt, review.zone)));
    }
    const auto coverage = SyncState(session.workspace()).coverage();
    const QStringList unsynced = unsyncedIn(session, listed);
    if (file) {
        const QStringList said{fill("%1, with %2.", QFileInfo(review.request.file).fileName(),
                                    counted(file->charges, "transaction"))};
        review.sources.push_back({"File", (said + file->notes).join(' ')});
        // Our copy shows what a file cannot, if it is whole and has every one of the file's charges.
        if (review.request.offline || !unsynced.isEmpty() || doubts.onlyInFile > 0) {
            review.notes += file->notChecked;
        }
        review.notChecked += file->unread;
    } else {
        review.notChecked += unsynced;
        if (coverage.empty() && !review.paystackFailure) {
            review.paystackFailure = Failure(
                FailureKind::Unreachable,
                "Nothing has been copied from Paystack yet. Run sync, or reconcile without --offline.");
        }
    }
    QString paystack =
        coverage.empty() ? "Not read." : fill("Copied up to %1.", localText(coverage.back().to, review.zone));
    if (!coverage.empty() && review.request.offline) {
        paystack += " Not asked again for this review.";
    }
    if (!review.request.offline && doubts.unrefreshed > 0) {
        paystack += fill(" Its earlier answer stands for %1, which a later review asks about again.",
                         counted(doubts.unrefreshed, "reference"));
    }
    if (const auto bound = latePaymentsBound(session.workspace(), review.period);
        bound && !coverage.empty() && !file) {
        paystack += fill(" A charge initialised before %1 counts only if it was copied earlier, or a payout "
                         "or an order names it.",
                         dayText(*bound, review.zone));
    }
    if (!coverage.empty() && !file && doubts.withoutFees > 0) {
        paystack += fill(" It reports no fee for %1.", counted(doubts.withoutFees, "charge"));
    }
    if (doubts.ofOtherShops > 0) {
        paystack += fill(" Left out as other shops': %1.", counted(doubts.ofOtherShops, "charge"));
    }
    review.sources.push_back({"Paystack", paystack});
    review.sources.push_back(describeShop(session, doubts, review));
    review.notChecked += sentencesOn(doubts);
    if (review.settlements.isNotChecked()) {
        // No export lists payouts, so a review from a file alone cannot have them.
        (file && review.request.offline ? review.notes : review.notChecked).append(review.settlements.note);
    }
}

} // namespace chargeonce
