#include "models/findings/scan.h"

#include "models/checks/check.h"
#include "models/core/every_row.h"
#include "models/findings/coverage.h"
#include "models/findings/open_questions.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/interrupted.h"
#include "models/keys/key_alerts.h"
#include "models/paystack/sync.h"
#include "models/paystack/sync_alert.h"
#include "models/refund/follow_up.h"
#include "models/refund/refund.h"
#include "models/session/session.h"
#include "models/webhooks/event_alerts.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {
namespace {

/// The rest are listed as not checked, and the next scan goes on with them.
constexpr int mostVerifiedPerScan = 2000;

void listAlerts(Session& session, const std::optional<Period>& period, ScanReport& report) {
    closeSupersededRefusals(session);
    report.alerts = everyRow([&](const PageRequest& request) { return session.alerts().list({}, request); });
    report.outsidePeriod = static_cast<std::int64_t>(std::erase_if(report.alerts, [&](const Alert& alert) {
        const Period span = alert.finding.span;
        return period && span.to != Moment() && (span.from >= period->to || span.to < period->from);
    }));
}

} // namespace

ScanReport scan(Session& session, const ScanRequest& request, const Progress& progress) {
    const Period period = request.period.value_or(defaultSyncPeriod(currentTime()));
    ScanReport report;
    MirrorUpdater updater(session.shop(), session.mirror());
    // Paystack is read before the shop, so that a payment is never newer than our view of its order.
    if (!request.offline) {
        report.paystackFailure = tryPaystack(report.notChecked, [&] {
            syncPeriod(session, period, progress);
            settleInterruptedRefunds(session, currentTime());
            fetchChargesUnderAlert(session, mostVerifiedPerScan);
        });
    }
    updater.catchUp(progress);
    settleInterruptedRepairs(session);
    settleInterruptedChecks(session);
    Scanner scanner(session, updater);
    scanner.judgeChanges(progress);
    if (!request.offline && !report.paystackFailure) {
        report.paystackFailure =
            tryPaystack(report.notChecked, [&] { askOpenQuestions(session, mostVerifiedPerScan, progress); });
        tryEndpointCheck(session, report.notChecked, report.notes);
        scanner.judgeChanges(progress);
    }

    checkReturns(session);
    checkSync(session, report.paystackFailure);
    const KeyCheck keys = checkKeys(session);
    report.notChecked += keys.notChecked;
    report.keyStoreFailure = keys.failure;
    listAlerts(session, request.period, report);
    report.notChecked += notCheckedIn(session, period);
    report.notes += session.shop().layout().notes();
    if (const QString older = olderOrdersNote(session, period); !request.period && !older.isEmpty()) {
        report.notes.append(older);
    }
    const QTimeZone& zone = session.profile().timezone;
    const auto coverage = SyncState(session.workspace()).coverage();
    if (coverage.empty() && !report.paystackFailure) {
        report.paystackFailure =
            Failure(FailureKind::Unreachable,
                    "Nothing has been copied from Paystack yet. Run sync, or scan without --offline.");
    }
    report.coverage =
        fill("Read %1 just now, for the period %2 to %3. %4 %5",
             counted(session.mirror().orderCount(), "order"), dayText(period.from, zone),
             dayText(period.to - 1us, zone),
             coverage.empty() ? "Paystack has not been read."
                              : fill("Paystack is copied up to %1.", localText(coverage.back().to, zone)),
             replicaNote(session))
            .trimmed();
    return report;
}

} // namespace chargeonce
