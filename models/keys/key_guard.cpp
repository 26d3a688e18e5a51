#include "models/keys/key_guard.h"

#include <QUuid>

namespace chargeonce {
namespace {

constexpr Duration firstPause = 2ms;
constexpr Duration longestPause = 100ms;
constexpr int finishAttempts = 3;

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

/// The upstream turned these away before it did anything.
bool wasTurnedAway(int status) {
    return status == 401 || status == 403 || status == 429;
}

bool isSameRequest(const KeyRecord& held, const KeyRecord& mine) {
    return held.fingerprint == mine.fingerprint && held.credentialsHash == mine.credentialsHash;
}

bool mayReplace(const KeyRecord& held, const KeyRecord& mine, const KeyPolicy& policy) {
    switch (held.stateAt(mine.claimedAt)) {
    case KeyState::Expired:
        return true;
    case KeyState::Failed:
        // It never ran, so the credentials may differ: the retry of a 401 brings new ones.
        return !held.response && held.fingerprint == mine.fingerprint;
    case KeyState::Pending:
        return policy.rerunAfter && isSameRequest(held, mine) &&
               (held.isOutcomeUnknown() || held.age(mine.claimedAt) >= *policy.rerunAfter);
    case KeyState::Completed:
        break;
    }
    return false;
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

KeyGuard::KeyGuard(KeyStore& store, KeyTally& tally, Clock clock, const Cancellation& cancellation)
    : m_store(store), m_tally(tally), m_clock(std::move(clock)), m_cancellation(cancellation) {}

GuardedResponse KeyGuard::handle(const ServerRequest& request, const KeyPolicy& policy,
                                 const Upstream& upstream) {
    auto mine = attempt([&] {
        return KeyRecord{.id = keyIdOf(request),
                         .token = ClaimToken(QUuid::createUuid().toString(QUuid::Id128)),
                         .fingerprint = fingerprintOf(request),
                         .credentialsHash = credentialsHashOf(request, policy.caller)};
    });
    if (!mine) {
        return problem(GuardOutcome::BadRequest, 400, "Request cannot be guarded", mine.error().message());
    }
    const auto answer = attempt([&] { return claimOrAnswer(*mine, policy); });
    if (!answer) {
        return problem(GuardOutcome::StoreDown, 503, "Keys are unavailable",
                       "The request was not run. Send it again with the same Idempotency-Key.");
    }
    return *answer ? **answer : run(*mine, request, policy, upstream);
}

std::optional<GuardedResponse> KeyGuard::claimOrAnswer(KeyRecord& mine, const KeyPolicy& policy) {
    using Steady = std::chrono::steady_clock;
    const auto deadline = Steady::now() + policy.waitLimit;
    for (Duration pause = firstPause;; pause = std::min(pause * 2, longestPause)) {
        const std::optional<KeyRecord> held = m_store.find(mine.id);
        mine.claimedAt = m_clock();
        mine.expiresAt = mine.claimedAt + std::max(policy.ttl, policy.longestRun);
        if (!held || mayReplace(*held, mine, policy)) {
            if (claim(mine, held)) {
                count(mine.id, policy, {.misses = 1});
                return std::nullopt;
            }
            continue;
        }
        if (!isSameRequest(*held, mine)) {
            count(mine.id, policy, {.mismatches = 1});
            return problem(GuardOutcome::Mismatch, 422, "Idempotency-Key is already used",
                           "This key came before with another request or other credentials. Use a new key "
                           "for a new operation.");
        }
        if (held->response) {
            count(mine.id, policy, {.hits = 1});
            return replay(*held->response);
        }
        if (held->isOutcomeUnknown() || Steady::now() >= deadline) {
            count(mine.id, policy, {.conflicts = 1});
            return problem(GuardOutcome::Conflict, 409, "A request is outstanding for this Idempotency-Key",
                           "The first request with this key has no result yet. Try again with the same key.");
        }
        m_cancellation.sleep(pause);
    }
}

bool KeyGuard::claim(const KeyRecord& mine, const std::optional<KeyRecord>& replaced) {
    try {
        return m_store.claim(mine, replaced);
    } catch (const Failure& failure) {
        // The claim may have been stored, and would block the retry that we are about to ask for.
        if (failure.kind() == FailureKind::OutcomeUnknown) {
            finish(mine, KeyState::Failed, "The key store did not confirm the claim. A retry will run it.");
        }
        throw;
    }
}

GuardedResponse KeyGuard::run(KeyRecord mine, const ServerRequest& request, const KeyPolicy& policy,
                              const Upstream& upstream) {
    ServerResponse response;
    try {
        response = upstream(request);
    } catch (const std::exception& error) {
        const auto* failure = dynamic_cast<const Failure*>(&error);
        if (failure && failure->kind() == FailureKind::Unreachable) {
            finish(mine, KeyState::Failed, "The upstream never received it. A retry will run it.");
            return problem(GuardOutcome::NotSent, 502, "Upstream is unreachable",
                           "The request was not run. Send it again with the same Idempotency-Key.");
        }
        finish(mine, KeyState::Pending, "It was sent and no answer came, so it may have had effects.");
        return problem(GuardOutcome::Unknown, 504, "Outcome unknown",
                       "The request may have run. Do not send it again under a new Idempotency-Key.");
    }
    mine.expiresAt = std::min(mine.expiresAt, m_clock() + policy.ttl);
    if (wasTurnedAway(response.status)) {
        finish(mine, KeyState::Failed,
               fill("The upstream turned it away with %1. A retry will run it.", response.status));
    } else if (response.status >= 500) {
        finish(mine, KeyState::Failed,
               fill("The upstream answered %1. It may have had effects, so retries get the same answer.",
                    response.status),
               storable(response, policy));
    } else {
        finish(mine, KeyState::Completed, {}, storable(response, policy));
    }
    return {GuardOutcome::Ran, std::move(response)};
}

/// The token makes this safe to repeat. If the store stays down the key stays pending, and never runs twice.
void KeyGuard::finish(KeyRecord mine, KeyState state, const QString& note,
                      std::optional<StoredResponse> response) {
    mine.storedState = state;
    mine.note = note;
    mine.response = std::move(response);
    if (state != KeyState::Pending) {
        mine.finishedAt = m_clock();
    }
    for (int tries = 0; tries < finishAttempts; ++tries) {
        if (attempt([&] { m_store.finish(mine); })) {
            return;
        }
    }
}

void KeyGuard::count(const KeyId& id, const KeyPolicy& policy, const KeyCounts& counts) {
    m_tally.add(m_clock(), policy.countedAs.isEmpty() ? id.route() : policy.countedAs, counts, id.key);
}

} // namespace chargeonce
