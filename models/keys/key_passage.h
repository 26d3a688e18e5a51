#pragma once

#include "models/keys/key_guard.h"

namespace chargeonce {

/// One request's way through the key table. It decides everything and waits for nothing: whoever drives it
/// takes the step that it asks for, by blocking or on an event loop, and reports the result.
class KeyPassage {
public:
    enum class Step {
        Find,   ///< Read `mine().id`.
        Claim,  ///< Claim `mine()`, in place of `held()`.
        Pause,  ///< Wait for `pause()`.
        Run,    ///< Send the request to the upstream.
        Finish, ///< Store `mine()` as finished.
        Answer, ///< Give `takeAnswer()`.
    };

    KeyPassage(ServerRequest request, KeyPolicy policy, KeyTally& tally, Clock clock = currentTime);

    Step step() const { return m_step; }
    const KeyPolicy& policy() const { return m_policy; }
    const KeyRecord& mine() const { return m_mine; }
    const std::optional<KeyRecord>& held() const { return m_held; }
    Duration pause() const { return m_pause; }
    GuardedResponse takeAnswer() { return std::move(m_answer); }

    void found(std::optional<KeyRecord> held);
    /// Whether a Claim or a Finish changed the key.
    void changed(bool isChanged);
    /// For a step that could not be taken, other than Run.
    void storeFailed(const Failure& failure);
    void paused() { m_step = Step::Find; }
    /// An `Unreachable` failure means that the request certainly had no effect; any other, that it may have.
    void ran(Result<ServerResponse> response);

    /// After the answer: the store did not take the result, so the key is pending until `finishAgain`
    /// succeeds.
    bool isUnfinished() const { return m_failedFinishes > 0; }
    void finishAgain() { m_step = Step::Finish; }

    /// Takes a Find, Claim or Finish step, blocking, and lets the store's failure through.
    void askStore(KeyStore& store);

private:
    bool isSameRequest(const KeyRecord& held) const;
    bool mayReplace(const KeyRecord& held) const;
    GuardedResponse mismatchWith(const KeyRecord& held) const;
    void answer(GuardedResponse answer);
    void finishAs(KeyState state, const QString& note, std::optional<StoredResponse> response = std::nullopt);
    void count(const KeyCounts& counts);

    KeyPolicy m_policy;
    KeyTally& m_tally;
    Clock m_clock;
    Step m_step = Step::Find;
    Fingerprint m_fingerprint;
    std::optional<KeyCaller> m_caller;
    KeyRecord m_mine;
    std::optional<KeyRecord> m_held;
    GuardedResponse m_answer{};
    std::chrono::steady_clock::time_point m_deadline;
    Duration m_pause{};
    int m_failedFinishes = 0;
};

} // namespace chargeonce
