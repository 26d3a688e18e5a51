#include "app/gateway/guarded_proxy.h"

#include "app/gateway/proxy_headers.h"

#include <QUuid>

namespace chargeonce {
namespace {

constexpr auto outcomeCodes =
    std::to_array<std::pair<GuardOutcome, const char*>>({{GuardOutcome::Ran, "miss"},
                                                         {GuardOutcome::Replayed, "hit"},
                                                         {GuardOutcome::Conflict, "conflict"},
                                                         {GuardOutcome::Mismatch, "mismatch"},
                                                         {GuardOutcome::BadRequest, "bad_request"},
                                                         {GuardOutcome::StoreDown, "store_down"},
                                                         {GuardOutcome::NotSent, "not_sent"},
                                                         {GuardOutcome::Unknown, "unknown"}});

QString outcomeCode(GuardOutcome outcome) {
    return std::ranges::find(outcomeCodes, outcome, [](const auto& code) { return code.first; })->second;
}

} // namespace

GuardedProxy::GuardedProxy(const Profile& profile, const GatewayLimits& limits, KeyStore& keys,
                           KeyTally& tally)
    : m_hasUpstream(!profile.gateway.upstream.isEmpty()),
      m_via("1.1 chargeonce-" + QUuid::createUuid().toByteArray(QUuid::Id128).left(8)), m_keys(keys),
      m_tally(tally), m_routes(profile, {.ttl = profile.keys.ttl,
                                         .waitLimit = limits.pendingWait,
                                         .maxStoredBodyBytes = limits.maxStoredBodyBytes}),
      m_guarded(limits.maxGuardedRequests), m_passed(limits.maxPassedRequests),
      m_clients(limits.maxGuardedRequests + limits.maxPassedRequests, 0s,
                [settings = profile.gateway, stop = m_stop.get_token()] {
                    return std::make_unique<UpstreamClient>(settings, stop);
                }) {}

Handled GuardedProxy::handle(const ServerRequest& request, Caller& caller) {
    if (!m_hasUpstream) {
        return {"refused", problemResponse(404, "Not found", "This gateway has no gateway.upstream to ask.")};
    }
    if (request.header("Via").contains(m_via)) {
        return {.kind = "refused",
                .response = problemResponse(508, "Loop detected", "The gateway's upstream leads back to it."),
                .trouble = "gateway.upstream leads back to the gateway. Point it at the shop itself."};
    }
    const ServerRequest outgoing = forwardedRequest(request, caller.address(), m_via);
    const std::optional<KeyPolicy> policy = m_routes.policyFor(outgoing);
    Handled handled{.kind = policy ? "guarded" : "passed"};
    handled.response = policy ? m_guarded.run([&] { return guard(outgoing, *policy, caller, handled); })
                              : m_passed.run([&] { return pass(outgoing, caller, handled); });
    return handled;
}

Result<UpstreamAnswer> GuardedProxy::forward(const ServerRequest& request, Caller& caller,
                                             qsizetype holdBytes) {
    return attempt([&] {
        return m_clients.use(
            [&](UpstreamClient& client) { return client.forward(request, caller, holdBytes); });
    });
}

std::optional<ServerResponse> GuardedProxy::pass(const ServerRequest& request, Caller& caller,
                                                 Handled& handled) {
    const Result<UpstreamAnswer> answer = forward(request, caller, 0);
    if (answer) {
        return answer->transit == Transit::CutOff ? std::nullopt : std::optional(answer->response);
    }
    handled.trouble = answer.error().message();
    return answer.error().kind() == FailureKind::Unreachable
               ? problemResponse(502, "Upstream is unreachable", "The request was not run.")
               : problemResponse(504, "Outcome unknown", "The request was sent, and no answer came.");
}

std::optional<ServerResponse> GuardedProxy::guard(const ServerRequest& request, const KeyPolicy& policy,
                                                  Caller& caller, Handled& handled) {
    // Every spelling of a path shares its keys; the upstream still gets the one that was sent.
    ServerRequest keyed = request;
    keyed.method = request.method.toUpper();
    keyed.path = canonicalPath(request.path);
    Transit transit = Transit::Held;
    const GuardedResponse guarded =
        KeyGuard(m_keys, m_tally).handle(keyed, policy, [&](const ServerRequest&) {
            const Result<UpstreamAnswer> answer = forward(request, caller, policy.maxStoredBodyBytes);
            if (!answer) {
                handled.trouble = answer.error().message();
                throw Failure(answer.error());
            }
            transit = answer->transit;
            return answer->response;
        });
    handled.route = policy.countedAs;
    handled.outcome = outcomeCode(guarded.outcome);
    return transit == Transit::CutOff ? std::nullopt : std::optional(guarded.response);
}

} // namespace chargeonce
