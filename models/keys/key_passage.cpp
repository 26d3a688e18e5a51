#include "models/keys/key_passage.h"

namespace chargeonce {
namespace {

constexpr Duration firstPause = 2ms;
constexpr Duration longestPause = 100ms;
constexpr int finishAttempts = 3;
/// The request has run, and giving up would leave its key stuck, so a lock is outwaited for longer.
constexpr int finishAttemptsWhileBusy = 12;

GuardedResponse problem(GuardOutcome outcome, int status, const QString& title, const QString& detail) {
    GuardedResponse answer{outcome, problemResponse(status, title, detail)};
    if (outcome == GuardOutcome::Conflict || outcome == GuardOutcome::StoreDown) {
        answer.response.headers.emplace_back("Retry-After", "2");
    }
    return answer;
}

GuardedResponse replay(StoredResponse response) {
    response.headers.emplace_back("Idempotent-Replayed", "true");
    return {GuardOutcome::Replayed, std::move(response)};
}

/// The upstream turned these away before it did anything. 419 is Laravel's for a stale CSRF token.
bool wasTurnedAway(int status) {
    constexpr auto statuses = std::to_array({401, 403, 408, 419, 425, 429});
    return std::ranges::find(statuses, status) != statuses.end();
}

/// Releases up to 0.2.0 stored some of those answers.
bool ranNothing(const KeyRecord& held) {
    return held.response ? wasTurnedAway(held.response->status) : held.storedState == KeyState::Failed;
}

StoredResponse storable(ServerResponse response, const KeyPolicy& policy) {
    if (response.body.size() > policy.maxStoredBodyBytes) {
        return problemResponse(410, "Response not kept",
                               fill("This request has already run and was answered with status %1, but the "
                                    "response was too large to keep. It will not run again.",
                                    response.status));
    }
    std::erase_if(response.headers,
                  [](const auto& header) { return isSameHeaderName(header.first, "Set-Cookie"); });
    return response;
}

} // namespace

KeyPassage::KeyPassage(ServerRequest request, KeyPolicy policy, KeyTally& tally, Clock clock)
    : m_policy(std::move(policy)), m_tally(tally), m_clock(std::move(clock)),
      m_deadline(std::chrono::steady_clock::now() + m_policy.waitLimit) {
    const auto identified = attempt([&] {
        m_mine.id = keyIdOf(request);
        m_fingerprint = fingerprintOf(request);
        m_mine.fingerprint = m_fingerprint.hash;
        m_mine.credentialsHash = m_caller.emplace(std::move(request.headers), m_policy.caller).hash();
        m_mine.expiresAt = pendingKeyExpiry;
    });
    if (!identified) {
        answer(problem(GuardOutcome::BadRequest, 400, "Request cannot be guarded",
                       identified.error().message()));
    }
}

bool KeyPassage::isSameRequest(const KeyRecord& held) const {
    return m_fingerprint.matches(held.fingerprint) && m_caller->matches(held.credentialsHash);
}

bool KeyPassage::mayReplace(const KeyRecord& held) const {
    const KeyState state = held.stateAt(m_mine.claimedAt);
    if (state == KeyState::Pending) {
        return m_policy.rerunAfter && isSameRequest(held) &&
               (held.isOutcomeUnknown() || held.age(m_mine.claimedAt) >= *m_policy.rerunAfter);
    }
    // If it never ran the caller may differ: the retry of a 401 brings new credentials.
    return state == KeyState::Expired || (ranNothing(held) && m_fingerprint.matches(held.fingerprint));
}

/// A retry that took the advice to change its key would run twice, so only another request gets it.
GuardedResponse KeyPassage::mismatchWith(const KeyRecord& held) const {
    const auto refusal = [](const QString& detail) {
        return problem(GuardOutcome::Mismatch, 422, "Idempotency-Key is already used", detail);
    };
    if (m_fingerprint.matches(held.fingerprint)) {
        return refusal("This request came before with other credentials, and may have run. Send it with the "
                       "credentials that it first had, or look up its result.");
    }
    if (!m_fingerprint.withBoundary.isEmpty() && KeyCaller::isFromEarlierRelease(held.credentialsHash)) {
        return refusal("This key came before with a request that may be this one, and may have run. Look up "
                       "its result.");
    }
    return refusal("This key came before with another query or body. If this is a new operation and not a "
                   "retry, use a new key.");
}

void KeyPassage::found(std::optional<KeyRecord> held) {
    m_mine.claimedAt = m_clock();
    if (!held || mayReplace(*held)) {
        m_mine.token = newClaimToken();
        m_held = std::move(held);
        m_step = Step::Claim;
    } else if (!isSameRequest(*held)) {
        count({.mismatches = 1});
        answer(mismatchWith(*held));
    } else if (held->response) {
        count({.hits = 1});
        answer(replay(std::move(*held->response)));
    } else if (held->isOutcomeUnknown() || std::chrono::steady_clock::now() >= m_deadline) {
        count({.conflicts = 1});
        answer(problem(GuardOutcome::Conflict, 409, "A request is outstanding for this Idempotency-Key",
                       "The first request with this key has no result yet. Try again with the same key."));
    } else {
        m_pause = std::clamp(m_pause * 2, firstPause, longestPause);
        m_step = Step::Pause;
    }
}

void KeyPassage::changed(bool isChanged) {
    if (m_step == Step::Finish) {
        m_failedFinishes = 0;
        m_step = Step::Answer;
    } else if (isChanged) {
        count({.misses = 1});
        m_step = Step::Run;
    } else {
        m_step = Step::Find;
    }
}

void KeyPassage::storeFailed(const Failure& failure) {
    // The token makes finishing safe to repeat. If the store stays down the key stays pending, and never runs
    // twice.
    if (m_step == Step::Finish) {
        const int allowed = failure.kind() == FailureKind::Busy ? finishAttemptsWhileBusy : finishAttempts;
        m_step = ++m_failedFinishes < allowed ? Step::Finish : Step::Answer;
        return;
    }
    // The claim may have been stored, and would block the retry that we are about to ask for.
    const bool mayHoldKey = m_step == Step::Claim && failure.kind() == FailureKind::OutcomeUnknown;
    answer(problem(GuardOutcome::StoreDown, 503, "Keys are unavailable",
                   "The request was not run. Send it again with the same Idempotency-Key."));
    if (mayHoldKey) {
        finishAs(KeyState::Failed, "The key store did not confirm the claim. A retry will run it.");
    }
}

void KeyPassage::ran(Result<ServerResponse> response) {
    if (!response && response.error().kind() == FailureKind::Unreachable) {
        answer(problem(GuardOutcome::NotSent, 502, "Upstream is unreachable",
                       "The request was not run. Send it again with the same Idempotency-Key."));
        finishAs(KeyState::Failed, "The upstream never received it. A retry will run it.");
        return;
    }
    if (!response) {
        answer(problem(GuardOutcome::Unknown, 504, "Outcome unknown",
                       "The request may have run. Do not send it again under a new Idempotency-Key."));
        finishAs(KeyState::Pending, "It was sent and no answer came, so it may have had effects.");
        return;
    }
    const int status = response->status;
    answer({GuardOutcome::Ran, std::move(*response)});
    m_mine.credentialsHash = m_caller->hashAfter(m_answer.response);
    if (wasTurnedAway(status)) {
        finishAs(KeyState::Failed, fill("The upstream turned it away with %1. A retry will run it.", status));
    } else if (status >= 500) {
        finishAs(KeyState::Failed,
                 fill("The upstream answered %1. It may have had effects, so retries get the same answer.",
                      status),
                 storable(m_answer.response, m_policy));
    } else {
        finishAs(KeyState::Completed, {}, storable(m_answer.response, m_policy));
    }
}

void KeyPassage::askStore(KeyStore& store) {
    if (m_step == Step::Find) {
        found(store.find(m_mine.id));
    } else {
        changed(m_step == Step::Claim ? store.claim(m_mine, m_held) : store.finish(m_mine));
    }
}

void KeyPassage::answer(GuardedResponse answer) {
    m_answer = std::move(answer);
    m_step = Step::Answer;
}

/// Puts the answer off until this is stored.
void KeyPassage::finishAs(KeyState state, const QString& note, std::optional<StoredResponse> response) {
    m_mine.storedState = state;
    m_mine.note = note;
    m_mine.response = std::move(response);
    if (state != KeyState::Pending) {
        m_mine.finishedAt = m_clock();
        m_mine.expiresAt = *m_mine.finishedAt + m_policy.ttl;
    }
    m_step = Step::Finish;
}

void KeyPassage::count(const KeyCounts& counts) {
    m_tally.add(m_mine.claimedAt, m_policy.countedAs.isEmpty() ? m_mine.id.route() : m_policy.countedAs,
                counts, m_mine.id.key);
}

} // namespace chargeonce
