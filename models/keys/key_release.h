#pragma once

#include "models/keys/key_record.h"

namespace chargeonce {

class Session;
struct Profile;

constexpr auto releaseAction = "release_key";

/// Pending, and no gateway can still be waiting for its answer.
bool isStuck(const KeyRecord& key, const Profile& profile, Moment now);
/// Stuck or failed, and ours.
bool isReleasable(const KeyRecord& key, const Profile& profile, Moment now);

enum class ReleaseOutcome { Released, NotFound, Completed, StillRunning, Changed };
constexpr auto namesOf(ReleaseOutcome /*tag*/) {
    using enum ReleaseOutcome;
    return std::to_array<EnumName<ReleaseOutcome>>({{Released, "released", "Released"},
                                                    {NotFound, "not_found", "Refused: no such key"},
                                                    {Completed, "completed", "Refused: completed"},
                                                    {StillRunning, "still_running", "Refused: still running"},
                                                    {Changed, "changed", "Refused: changed meanwhile"}});
}

/// A release's preview, or its result. In a preview, `Released` means that it can go ahead.
struct ReleaseReport {
    ReleaseOutcome outcome = ReleaseOutcome::NotFound;
    QString summary;
    QStringList steps;
    QStringList warnings;
    std::optional<KeyRecord> key; ///< As it was found.
};

ReleaseReport previewRelease(Session& session, const KeyId& id);
/// Reads the key again, and audits. With the token of the `previewed` claim, a later claim is left alone.
ReleaseReport releaseKey(Session& session, const KeyId& id, const QString& reason,
                         const std::optional<ClaimToken>& previewed = std::nullopt);

} // namespace chargeonce
