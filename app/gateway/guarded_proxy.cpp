#include "app/gateway/guarded_proxy.h"

#include "app/gateway/proxy_headers.h"

#include <QUuid>

#include <thread>

namespace chargeonce {
namespace {

using Step = KeyPassage::Step;

/// Ten minutes in all, which outlasts a restart or a failover of the key store.
constexpr Duration lateFinishPause = 500ms;
constexpr int lateFinishes = 1200;

constexpr auto outcomeCodes =
    std::to_array<std::pair<GuardOutcome, std::string_view>>({{GuardOutcome::Ran, "miss"},
                                                              {GuardOutcome::Replayed, "hit"},
                                                              {GuardOutcome::Conflict, "conflict"},
                                                              {GuardOutcome::Mismatch, "mismatch"},
                                                              {GuardOutcome::BadRequest, "bad_request"},
                                                              {GuardOutcome::StoreDown, "store_down"},
                                                              {GuardOutcome::NotSent, "not_sent"},
                                                              {GuardOutcome::Unknown, "unknown"}});

std::string_view outcomeCode(GuardOutcome outcome) {
    return std::ranges::find(outcomeCodes, outcome, [](const auto& code) { return code.first; })->second;
}

/// Every spelling of a path shares its keys; the upstream still gets the one that was sent.
ServerRequest keyed(ServerRequest request) {
    request.method = request.method.toUpper();
    request.path = canonicalPath(request.path);
    return request;
}

} // namespace

struct GuardedProxy::Flight {
    Flight(Call& itsCall, const KeyPolicy& policy, KeyTally& tally)
        : call(itsCall), passage(keyed(call.request()), policy, tally) {}

    Call& call;
    KeyPassage passage;
    bool isInLane = false;
    bool isCutOff = false;
    QString trouble;
};

GuardedProxy::GuardedProxy(EventLoop& loop, const Profile& profile, const GatewayLimits& limits,
                           KeyDesk& keys, KeyTally& tally, Conclude conclude)
    : m_loop(loop), m_hasUpstream(!profile.gateway.upstream.isEmpty()),
      m_via("1.1 chargeonce-" + QUuid::createUuid().toByteArray(QUuid::Id128).left(8)), m_keys(keys),
      m_tally(tally), m_conclude(std::move(conclude)),
      m_routes(profile, {.ttl = profile.keys.ttl,
                         .waitLimit = limits.pendingWait,
                         .maxStoredBodyBytes = limits.maxStoredBodyBytes}),
      m_guarded(limits.maxGuardedRequests), m_passed(limits.maxPassedRequests),
      m_upstream(loop, profile.gateway) {}

void GuardedProxy::handle(Call& call, Guarding guarding) {
    ServerRequest& request = call.request();
    if (!m_hasUpstream) {
        m_conclude(call, {"refused",
                          problemResponse(404, "Not found", "This gateway has no gateway.upstream to ask.")});
        return;
    }
    if (request.header("Via").contains(m_via)) {
        m_conclude(
            call,
            {.kind = "refused",
             .response = problemResponse(508, "Loop detected", "The gateway's upstream leads back to it."),
             .trouble = "gateway.upstream leads back to the gateway. Point it at the shop itself."});
        return;
    }
    request = forwardedRequest(std::move(request), call.address(), m_via);
    if (const auto policy = guarding == Guarding::ByRoute ? m_routes.policyFor(request) : std::nullopt) {
        readBody(
            m_loop, call,
            [this, &call, rules = *policy] { return std::make_shared<Flight>(call, rules, m_tally); },
            [this](const std::shared_ptr<Flight>& flight) { advance(flight); });
    } else {
        pass(call);
    }
}

void GuardedProxy::pass(Call& call) {
    if (!m_passed.enter()) {
        m_conclude(call, {"passed", overloadResponse()});
        return;
    }
    m_upstream.forward(call, 0, [this, &call](Result<UpstreamAnswer> answer) {
        m_passed.leave();
        Handled handled{.kind = "passed"};
        if (!answer) {
            handled.trouble = answer.error().message();
            handled.response =
                answer.error().kind() == FailureKind::Unreachable
                    ? problemResponse(502, "Upstream is unreachable", "The request was not run.")
                    : problemResponse(504, "Outcome unknown", "The request was sent, and no answer came.");
        } else if (answer->transit != Transit::CutOff) {
            handled.response = std::move(answer->response);
        }
        m_conclude(call, handled);
    });
}

void GuardedProxy::advance(const std::shared_ptr<Flight>& flight) {
    KeyPassage& passage = flight->passage;
    // Only running and waiting take a place, so a slow upstream keeps nobody from a stored answer.
    if (!flight->isInLane && (passage.step() == Step::Claim || passage.step() == Step::Pause)) {
        flight->isInLane = m_guarded.enter();
        if (!flight->isInLane) {
            m_conclude(flight->call, {"guarded", overloadResponse()});
            return;
        }
    }
    if (passage.step() == Step::Answer) {
        land(flight);
    } else if (passage.step() == Step::Run) {
        run(flight);
    } else if (passage.step() == Step::Pause) {
        m_loop.after(passage.pause(), [this, flight] {
            flight->passage.paused();
            advance(flight);
        });
    } else {
        m_keys.ask(passage, [this, flight] { advance(flight); });
    }
}

void GuardedProxy::run(const std::shared_ptr<Flight>& flight) {
    m_upstream.forward(flight->call, flight->passage.policy().maxStoredBodyBytes,
                       [this, flight](Result<UpstreamAnswer> answer) {
                           if (answer) {
                               flight->isCutOff = answer->transit == Transit::CutOff;
                               flight->passage.ran(std::move(answer->response));
                           } else {
                               flight->trouble = answer.error().message();
                               flight->passage.ran(tl::unexpected(answer.error()));
                           }
                           advance(flight);
                       });
}

void GuardedProxy::land(const std::shared_ptr<Flight>& flight) {
    KeyPassage& passage = flight->passage;
    if (passage.isUnfinished()) {
        flight->trouble = (flight->trouble + " The key store has not taken its result.").trimmed();
    }
    if (passage.isUnfinished() && !m_isAbandoned) {
        ++m_unfinished;
        keepFinishing(flight, lateFinishes);
    } else if (flight->isInLane) {
        m_guarded.leave();
    }
    GuardedResponse guarded = passage.takeAnswer();
    m_conclude(flight->call,
               {.kind = "guarded",
                .response = flight->isCutOff ? std::nullopt : std::optional(std::move(guarded.response)),
                .route = passage.policy().countedAs,
                .outcome = outcomeCode(guarded.outcome),
                .trouble = flight->trouble});
}

/// The call is gone by now. The flight keeps its place in the lane, which bounds what is held.
void GuardedProxy::keepFinishing(const std::shared_ptr<Flight>& flight, int triesLeft) {
    m_loop.after(lateFinishPause, [this, flight, triesLeft] {
        flight->passage.finishAgain();
        m_keys.ask(flight->passage, [this, flight, triesLeft] {
            if (flight->passage.isUnfinished() && triesLeft > 1 && !m_isAbandoned) {
                keepFinishing(flight, triesLeft - 1);
                return;
            }
            m_guarded.leave();
            --m_unfinished;
        });
    });
}

void GuardedProxy::abandon() {
    m_loop.runAndWait([this] {
        m_isAbandoned = true;
        m_upstream.abandon();
    });
}

void GuardedProxy::awaitLateResults() const {
    while (m_unfinished > 0) {
        std::this_thread::sleep_for(10ms);
    }
}

} // namespace chargeonce
