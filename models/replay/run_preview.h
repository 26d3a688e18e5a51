#pragma once

#include "models/core/progress.h"
#include "models/domain/finding.h"
#include "models/replay/run.h"

namespace chargeonce {

class Session;
struct RepairPlan;

/// As an event type: the payments, and every other event that was not accepted.
constexpr auto everyEvent = "all";

/// What a run is for: the references and events if there are any, else the alerts, else the period.
struct RepairSelection {
    std::vector<Reference> references;
    std::vector<SentWebhook> events;
    std::optional<FindingKind> alertKind; ///< The open alerts of the kind; within the period if there is one.
    std::optional<Period> period;         ///< Of payment.
    QString eventName = paymentEvent;
};

struct RunPreview {
    RunSettings settings;
    QString selection; ///< In words.
    std::vector<RunItem> items;
    QStringList notes; ///< What was left out, and what the person must know first.
    QStringList notChecked;
};

/// Reads "2027-01-31", a whole day, or "2027-01-31 09:15". An empty `to` is now. Throws an `Invalid` failure.
Period readPeriod(const QString& from, const QString& to, const QTimeZone& zone);
QString periodBoundText(Moment moment, const QTimeZone& zone);

/// The references that a repair of the finding starts from.
std::vector<Reference> repairedThrough(const Finding& finding);

/// Changes nothing in the shop. It reads the orders now, and Paystack through a copy that it first brings up
/// to date; the run reads each item again.
RunPreview previewRun(Session& session, const RepairSelection& selection, const RunSettings& settings,
                      const Progress& progress = ignoreProgress);

/// Gives the item the state and words of the plan's report; `Waiting` if it can go ahead. A run leaves out a
/// replay that the shop would ignore.
void foresee(RunItem& item, RepairPlan& plan, RepairKind kind, const Profile& profile);
/// The same for an event that is no payment.
void foresee(RunItem& item, const SentWebhook& event);
void conclude(RunItem& item, const RepairPlan& plan);

} // namespace chargeonce
