#pragma once

#include "app/gateway/gateway.h"
#include "app/gateway/handled.h"
#include "app/gateway/key_desk.h"
#include "app/gateway/lane.h"
#include "app/gateway/route_table.h"
#include "app/gateway/upstream_client.h"

namespace chargeonce {

/// Everything that is not the gateway's own goes through here to the upstream, on the loop.
class GuardedProxy {
public:
    GuardedProxy(EventLoop& loop, const Profile& profile, const GatewayLimits& limits, KeyDesk& keys,
                 KeyTally& tally, Conclude conclude);

    enum class Guarding { ByRoute, None };
    void handle(Call& call, Guarding guarding = Guarding::ByRoute);
    /// These are for another thread. This gives up on the requests that are at the upstream.
    void abandon();
    /// After that, waits for a last try at storing the results that the key store has not taken.
    void awaitLateResults() const;

private:
    /// A guarded request under way.
    struct Flight;

    void pass(Call& call);
    void advance(const std::shared_ptr<Flight>& flight);
    void run(const std::shared_ptr<Flight>& flight);
    void land(const std::shared_ptr<Flight>& flight);
    void keepFinishing(const std::shared_ptr<Flight>& flight, int triesLeft);

    EventLoop& m_loop;
    bool m_hasUpstream;
    QByteArray m_via; ///< Names this gateway among any others, so that it knows a request of its own.
    KeyDesk& m_keys;
    KeyTally& m_tally;
    Conclude m_conclude;
    RouteTable m_routes;
    Lane m_guarded;
    Lane m_passed;
    UpstreamClient m_upstream;
    std::atomic<int> m_unfinished = 0;
    bool m_isAbandoned = false;
};

} // namespace chargeonce
