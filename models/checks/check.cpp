#include "models/checks/check.h"

#include "models/checks/check_run.h"
#include "models/fulfillment/repair_steps.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

/// No check that is still running is this old.
constexpr Duration longestCheck = 15min;

std::vector<CheckStep> stepsOf(CheckKind kind) {
    switch (kind) {
    case CheckKind::Webhook:
        return {{"forged", "A forged event leaves the order open"},
                {"underpaid", "An underpaid event leaves the order open"},
                {"genuine", "The real event, indented, fulfills the order"},
                {"once", "Twenty copies at once leave one record"}};
    case CheckKind::Keys:
        return {{"missing_key", "A request without a key is refused"},
                {"first_call", "A new key runs"},
                {"replay", "A retry gets the first answer, byte for byte"},
                {"other_body", "The same key with another body is refused"},
                {"race", "Twenty requests at once run once"},
                {"expiry", "A key lasts its life, then runs as new", true}};
    case CheckKind::Checkout:
        return {{"both_answered", "Two clicks at once both get a checkout"},
                {"one_reference", "Both get one reference"},
                {"one_url", "Both get one payment page"}};
    case CheckKind::Schema:
        break;
    }
    return {{"unique_event_id", "An event can be recorded only once"},
            {"indexed_reference", "Orders are indexed by reference"},
            {"stable_references", "An order keeps its reference between attempts", true},
            {"key_life", "Keys outlive Paystack's retries", true}};
}

void requireTestMode(const Setup& setup) {
    if (setup.profile.paystack.mode == Mode::Live) {
        throw Failure(FailureKind::Refused,
                      "Checks are refused in live mode: they send forged events and make real requests. Use "
                      "a profile for staging, with mode = \"test\".");
    }
    if (!setup.credentials.paystackKey.isEmpty()) {
        requireKeyOfMode(setup.credentials.paystackKey, Mode::Test);
    }
}

void perform(CheckRun& run) {
    requireTestMode(run.session.setup());
    switch (run.request.kind) {
    case CheckKind::Webhook:
        return checkWebhook(run);
    case CheckKind::Keys:
        return checkKeys(run);
    case CheckKind::Checkout:
        return checkCheckout(run);
    case CheckKind::Schema:
        return checkSchema(run);
    }
}

void finishAudit(CheckRun& run) {
    const Uninterrupted uninterrupted(run.session.cancellation());
    QStringList after{run.report.verdict()};
    if (run.report.failure) {
        after.append(run.report.failure->message());
    }
    if (!run.touchedOrders.empty()) {
        after.append(attempt([&] {
                         return statesText(run.session.shop().ordersById(run.touchedOrders));
                     }).value_or("The order could not be read back."));
    }
    run.session.audit().finish(*run.auditEntry, {codeOf(run.report.outcome()), after.join(' ')});
}

} // namespace

void CheckStep::pass(const QString& seen) {
    *this = {code, title, isOptional, CheckOutcome::Passed, seen};
}

void CheckStep::fail(const Flaw& found, const QString& seen) {
    *this = {code, title, isOptional, CheckOutcome::Failed, seen, found};
}

void CheckStep::leaveUnchecked(const QString& why) {
    *this = {code, title, isOptional, CheckOutcome::NotChecked, why};
}

int CheckReport::count(CheckOutcome outcome) const {
    return static_cast<int>(std::ranges::count(steps, outcome, &CheckStep::outcome));
}

CheckOutcome CheckReport::outcome() const {
    if (count(CheckOutcome::Failed) > 0) {
        return CheckOutcome::Failed;
    }
    const bool isWhole = !failure && std::ranges::all_of(steps, [](const CheckStep& step) {
        return step.isOptional || step.outcome == CheckOutcome::Passed;
    });
    return isWhole ? CheckOutcome::Passed : CheckOutcome::NotChecked;
}

QString CheckReport::verdict() const {
    if (outcome() == CheckOutcome::Passed) {
        const int unchecked = count(CheckOutcome::NotChecked);
        return unchecked == 0 ? "Passed." : fill("Passed, with %1 not checked.", counted(unchecked, "step"));
    }
    QStringList sentences;
    for (const CheckStep& step : steps) {
        if (step.flaw) {
            sentences.append(toText(step.flaw->name) + '.');
        }
    }
    sentences.removeDuplicates();
    return sentences.isEmpty() ? "Could not be checked." : "Failed. " + sentences.join(' ');
}

QString CheckReport::tally() const {
    QStringList parts;
    for (const auto& name : namesOf(CheckOutcome{})) {
        if (count(name.value) > 0) {
            parts.append(fill("%1 %2", count(name.value), toText(name.label).toLower()));
        }
    }
    return parts.join(", ");
}

CheckReport plannedCheck(CheckKind kind) {
    return {.kind = kind, .steps = stepsOf(kind)};
}

CheckReport runCheck(Session& session, const CheckRequest& request, const Progress& progress) {
    CheckRun run{session, request, progress, plannedCheck(request.kind)};
    if (const auto performed = attempt([&] { perform(run); }); !performed) {
        run.report.failure = performed.error();
    }
    if (run.auditEntry) {
        if (const auto stored = attempt([&] { finishAudit(run); }); !stored && !run.report.failure) {
            run.report.failure = stored.error();
        }
    }
    run.report.took = currentTime() - run.report.startedAt;
    return std::move(run.report);
}

void settleInterruptedChecks(Session& session) {
    for (const AuditEntry& entry : session.audit().unfinished(currentTime() - longestCheck)) {
        if (entry.intent.action.startsWith(u"check ")) {
            session.audit().finish(entry.id,
                                   {codeOf(CheckOutcome::NotChecked),
                                    "Cut off before a verdict. Its requests may have reached the shop."});
        }
    }
}

} // namespace chargeonce
