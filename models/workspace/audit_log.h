#pragma once

#include "models/workspace/workspace.h"

namespace chargeonce {

enum class AuditId : std::int64_t {};

struct Actor {
    QString osUser;
    QString databaseLogin;
};

struct AuditIntent {
    QString action;  ///< "fulfill", "replay", "dismiss", ...
    QString subject; ///< A reference, or whatever else the action names.
    QString reason;
    QString before; ///< For people. Recovery after a crash reads the fields that follow.
    QString refundReference;
    std::vector<OrderId> fulfilledBefore; ///< Those of a repair's orders that needed none.
};

struct AuditOutcome {
    QString outcome;
    QString after;
};

struct AuditEntry {
    AuditId id{};
    Moment at;
    Actor actor;
    AuditIntent intent;
    std::optional<AuditOutcome> result; ///< Empty while it runs, or if it was cut off.
    std::optional<Moment> finishedAt;
};

struct AuditFilter {
    QString search; ///< Any part of any of an entry's texts.
    QString action;
    std::optional<Period> period;
    bool unknownOnly = false; ///< Only those without an outcome.
};

/// Who changed what, and why. The intent is stored before the action and the outcome after it; neither is
/// ever edited or deleted.
class AuditLog {
public:
    explicit AuditLog(Workspace workspace) : m_workspace(workspace) {}

    AuditId begin(const Actor& actor, const AuditIntent& intent, Moment at = currentTime());
    /// The first outcome stands.
    void finish(AuditId id, const AuditOutcome& outcome, Moment at = currentTime());

    /// Newest first.
    Page<AuditEntry> list(const AuditFilter& filter, const PageRequest& request);
    /// Rises with every intent and every outcome.
    std::int64_t revision();
    std::vector<AuditEntry> about(const QStringList& subjects);
    std::vector<AuditEntry> unfinished(Moment begunBefore);

private:
    Workspace m_workspace;
};

/// Throws an `Invalid` failure if the reason is blank.
void requireReason(const QString& reason);

} // namespace chargeonce
