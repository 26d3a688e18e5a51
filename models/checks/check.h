#pragma once

#include "models/core/enum_names.h"
#include "models/core/failure.h"
#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/progress.h"
#include "models/core/secret.h"

#include <QUrl>

namespace chargeonce {

class Session;

enum class CheckKind { Webhook, Keys, Checkout, Schema };
constexpr auto namesOf(CheckKind /*tag*/) {
    return std::to_array<EnumName<CheckKind>>({{CheckKind::Webhook, "webhook", "Webhook"},
                                               {CheckKind::Keys, "keys", "Keys"},
                                               {CheckKind::Checkout, "checkout", "Checkout"},
                                               {CheckKind::Schema, "schema", "Schema"}});
}

enum class CheckOutcome { Passed, Failed, NotChecked };
constexpr auto namesOf(CheckOutcome /*tag*/) {
    return std::to_array<EnumName<CheckOutcome>>({{CheckOutcome::Passed, "passed", "Passed"},
                                                  {CheckOutcome::Failed, "failed", "Failed"},
                                                  {CheckOutcome::NotChecked, "not_checked", "Not checked"}});
}

/// Something wrong with an integration. flaws.h lists them.
struct Flaw {
    const char* code;
    const char* name;
    const char* harm; ///< What a customer would suffer.
    const char* fix;
};

struct CheckStep {
    QString code;
    QString title;
    /// Cannot be tried on every sound integration, so a check may pass with it listed as not checked.
    bool isOptional = false;
    CheckOutcome outcome = CheckOutcome::NotChecked;
    QString observed = "The check stopped before this step was judged.";
    std::optional<Flaw> flaw;

    void pass(const QString& seen);
    void fail(const Flaw& found, const QString& seen);
    void leaveUnchecked(const QString& why);
};

constexpr Duration longestEffectWait = 60s;
constexpr Duration longestKeyLifeToAwait = 2min;

struct CheckRequest {
    CheckKind kind = CheckKind::Webhook;
    QUrl url;            ///< For a webhook, empty means the profile's endpoint.
    Reference reference; ///< The paid test charge whose webhook is sent.
    OrderId order;       ///< The order to check out; empty for the newest that has had no checkout.
    std::optional<QByteArray> body;
    std::optional<QByteArray> otherBody;
    Secret headers;                  ///< "Name: value" lines, which may hold a login.
    std::optional<Duration> keyLife; ///< Empty for the profile's.
    Duration effectWait = 5s;        ///< How long a webhook may take to change its order.
};

/// It never holds a header or a body, sent or received.
struct CheckReport {
    CheckKind kind = CheckKind::Webhook;
    QString target;
    Moment startedAt = currentTime();
    Duration took{};
    std::vector<CheckStep> steps;
    std::optional<Failure> failure; ///< What refused the check, or cut it short.

    int count(CheckOutcome outcome) const;
    CheckOutcome outcome() const;
    /// "Failed. The handler accepts any amount.", "Passed."
    QString verdict() const;
    /// "5 passed, 1 not checked".
    QString tally() const;
};

/// The steps of a check, none of them checked yet.
CheckReport plannedCheck(CheckKind kind);

/// Refuses live mode. A failure, a cancellation included, is not thrown: it comes back in the report, beside
/// the steps that were judged before it.
CheckReport runCheck(Session& session, const CheckRequest& request,
                     const Progress& progress = ignoreProgress);

/// Gives an outcome to the audit row of each check that a crash cut off.
void settleInterruptedChecks(Session& session);

} // namespace chargeonce
