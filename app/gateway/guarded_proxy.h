#pragma once

#include "app/gateway/gateway.h"
#include "app/gateway/lane.h"
#include "app/gateway/pool.h"
#include "app/gateway/route_table.h"
#include "app/gateway/upstream_client.h"

namespace chargeonce {

/// A request's answer, and what the log and the metrics say of it.
struct Handled {
    QString kind;
    std::optional<ServerResponse> response; ///< Empty if it was cut off.
    QString route;
    QString outcome; ///< The key guard's.
    QString trouble;
};

/// Everything that is not the gateway's own goes through here to the upstream, from any thread.
class GuardedProxy {
public:
    GuardedProxy(const Profile& profile, const GatewayLimits& limits, KeyStore& keys, KeyTally& tally);

    Handled handle(const ServerRequest& request, Caller& caller);
    /// Gives up on the requests that are at the upstream.
    void abandon() { m_stop.request_stop(); }

private:
    std::optional<ServerResponse> pass(const ServerRequest& request, Caller& caller, Handled& handled);
    std::optional<ServerResponse> guard(const ServerRequest& request, const KeyPolicy& policy, Caller& caller,
                                        Handled& handled);
    Result<UpstreamAnswer> forward(const ServerRequest& request, Caller& caller, qsizetype holdBytes);

    bool m_hasUpstream;
    QByteArray m_via; ///< Names this gateway among any others, so that it knows a request of its own.
    KeyStore& m_keys;
    KeyTally& m_tally;
    RouteTable m_routes;
    Lane m_guarded;
    Lane m_passed;
    std::stop_source m_stop;
    Pool<UpstreamClient> m_clients;
};

} // namespace chargeonce
