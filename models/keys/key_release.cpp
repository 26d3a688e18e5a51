#include "models/keys/key_release.h"

#include "models/keys/key_alerts.h"
#include "models/keys/open_key_store.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

/// Longer than a gateway waits for its upstream, and then for the store.
Duration longestRun(const Profile& profile) {
    return profile.gateway.upstreamTimeout + 25s;
}

QString stateText(const std::optional<KeyRecord>& key) {
    if (!key) {
        return "absent";
    }
    return fill("%1, claimed %2. %3", codeOf(key->storedState), isoText(key->claimedAt), key->note).trimmed();
}

ReleaseReport plan(KeyStore& store, const Profile& profile, const KeyId& id) {
    const Moment now = currentTime();
    ReleaseReport report{.key = store.find(id)};
    const std::optional<KeyRecord>& key = report.key;
    if (!key || key->stateAt(now) == KeyState::Expired) {
        report.summary = fill("No key \"%1\" is held on %2, so a request with it runs as new. Check the "
                              "method, path and key against the list of keys.",
                              id.key, id.route());
    } else if (key->storedState == KeyState::Completed) {
        report.outcome = ReleaseOutcome::Completed;
        report.summary = "This request ran and has its answer. Releasing its key would let it run twice.";
    } else if (!isReleasable(*key, profile, now)) {
        report.outcome = ReleaseOutcome::StillRunning;
        report.summary = fill("This request began %1 ago and may still be running. If it has no answer in "
                              "another %2, it can be released.",
                              durationText(key->age(now)), durationText(longestRun(profile) - key->age(now)));
    } else {
        const bool isFailed = key->storedState == KeyState::Failed;
        report.outcome = ReleaseOutcome::Released;
        report.summary =
            fill("Key \"%1\" on %2 %3. %4", id.key, id.route(), isFailed ? "failed" : "is stuck", key->note)
                .trimmed();
        report.steps = {"Forget the key and any stored response.",
                        "Let the next request with this key reach the shop."};
        if (!isFailed || key->response) {
            report.warnings = {"The first request may have had effects, and a retry would repeat them. Check "
                               "in the shop before you release it."};
        }
    }
    return report;
}

ReleaseReport changedMeanwhile(const std::optional<KeyRecord>& key) {
    return {.outcome = ReleaseOutcome::Changed,
            .summary = "The key changed after it was read, and was left alone. Look at it again.",
            .key = key};
}

} // namespace

bool isStuck(const KeyRecord& key, const Profile& profile, Moment now) {
    return profile.keys.layout == KeyLayout::Own && key.stateAt(now) == KeyState::Pending &&
           (key.isOutcomeUnknown() || key.age(now) >= longestRun(profile));
}

bool isReleasable(const KeyRecord& key, const Profile& profile, Moment now) {
    return isStuck(key, profile, now) ||
           (profile.keys.layout == KeyLayout::Own && key.stateAt(now) == KeyState::Failed);
}

ReleaseReport previewRelease(Session& session, const KeyId& id) {
    return plan(*openKeyStore(session), session.profile(), id);
}

ReleaseReport releaseKey(Session& session, const KeyId& id, const QString& reason,
                         const std::optional<ClaimToken>& previewed) {
    requireReason(reason);
    const auto store = openKeyStore(session);
    ReleaseReport report = plan(*store, session.profile(), id);
    if (report.outcome == ReleaseOutcome::Released && previewed && previewed != report.key->token) {
        report = changedMeanwhile(report.key);
    }
    const Uninterrupted uninterrupted(session.cancellation());
    const AuditId entry =
        session.audit().begin(session.actor(), {releaseAction, id.text(), reason, stateText(report.key)});
    if (report.outcome == ReleaseOutcome::Released) {
        const auto isReleased = attempt([&] { return store->release(*report.key); });
        if (!isReleased) {
            const Failure& failure = isReleased.error();
            session.audit().finish(
                entry,
                {failure.kind() == FailureKind::OutcomeUnknown ? "unknown" : "failed", failure.message()});
            throw Failure(failure);
        }
        if (*isReleased) {
            report.summary =
                fill("Released key \"%1\" on %2. The next request with it will run.", id.key, id.route());
            report.warnings.clear();
        } else {
            report = changedMeanwhile(report.key);
        }
    }
    const auto after = attempt([&] { return store->find(id); });
    const auto recorded = attempt([&] {
        session.audit().finish(entry,
                               {codeOf(report.outcome),
                                after ? stateText(*after) : "Not read back. " + after.error().message()});
        checkKeys(session);
    });
    if (!recorded) {
        report.warnings.append("Its audit row or its alert could not be brought up to date. " +
                               recorded.error().message());
    }
    return report;
}

} // namespace chargeonce
