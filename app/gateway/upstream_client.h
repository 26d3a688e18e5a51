#pragma once

#include "app/http/event_server.h"
#include "models/core/failure.h"
#include "models/profile/profile.h"

namespace chargeonce {

enum class Transit {
    Held,     ///< The response is whole, and the caller has none of it yet.
    Streamed, ///< The caller has all of it; the response holds only the start of its body.
    CutOff,   ///< It broke off while it was being streamed.
};

struct UpstreamAnswer {
    ServerResponse response;
    Transit transit = Transit::Held;
};

class UpstreamPool;

/// Sends each request to the upstream at most once, and leaves bodies as they are. It works on the loop.
class UpstreamClient {
public:
    /// `Unreachable` if nothing was sent, and `OutcomeUnknown` if no whole answer came to hold.
    using Done = std::function<void(Result<UpstreamAnswer>)>;

    UpstreamClient(EventLoop& loop, const GatewaySettings& settings);

    /// Once more than `holdBytes` of the body have come, the response is streamed to the caller.
    void forward(Call& call, qsizetype holdBytes, Done done);
    /// Gives up on the requests under way, and sends no more.
    void abandon();

private:
    std::shared_ptr<UpstreamPool> m_pool;
};

} // namespace chargeonce
