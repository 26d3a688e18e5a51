#pragma once

#include "app/http/http_server.h"
#include "models/profile/profile.h"

#include <stop_token>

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

/// Sends each request to the upstream at most once, and leaves bodies as they are. For one thread at a time.
class UpstreamClient {
public:
    UpstreamClient(GatewaySettings settings, std::stop_token stop);
    ~UpstreamClient();
    Q_DISABLE_COPY_MOVE(UpstreamClient)

    /// Once more than `holdBytes` of the body have come, the response is streamed to the caller.
    /// Throws `Unreachable` if nothing was sent, and `OutcomeUnknown` if no whole answer came to hold.
    UpstreamAnswer forward(const ServerRequest& request, Caller& caller, qsizetype holdBytes);

private:
    struct Handles;
    std::unique_ptr<Handles> m_handles;
    GatewaySettings m_settings;
    std::stop_token m_stop;
};

} // namespace chargeonce
