#pragma once

#include "app/sandbox/dice.h"
#include "models/core/money.h"
#include "models/keys/key_guard.h"
#include "models/keys/workspace_key_store.h"

namespace chargeonce {

/// What goes wrong with a request to the storefront.
enum class Glitch {
    None,
    Resent,      ///< The answer is lost on its way, and the browser asks again.
    Impatient,   ///< The browser asks again while the first request is running.
    KeyReused,   ///< The page sends the key again with another body.
    Throttled,   ///< The shop answers 429, and the browser tries again.
    ServerError, ///< The shop answers 500.
    Hang,        ///< The shop never answers.
};

/// The demo's past: its browsers and its API, with the real key guard between them on a clock that is set
/// back. Serves one thread.
class Storefront {
public:
    /// Requests dated before `guardedSince` go straight to the shop.
    Storefront(Workspace workspace, Moment guardedSince);

    using PlaceOrder = std::function<OrderId()>;
    /// Throws a failure if the shop was not reached.
    void placeOrder(const Email& email, Money total, Moment at, const PlaceOrder& place);

    /// Gives the request, so that it can be sent again.
    ServerRequest addToCart(Moment at, Glitch glitch);
    Glitch usualGlitch();
    void resend(const ServerRequest& request, Moment at);

    /// Stores the counters. From then on requests go straight to the shop.
    void endHistory(Moment now);

private:
    GuardOutcome send(const ServerRequest& request, Moment at, const Upstream& shop);
    ServerResponse serveCart(const ServerRequest& request);

    Workspace m_workspace;
    Moment m_guardedSince;
    Moment m_now;
    Dice m_dice{7};
    std::int64_t m_cartLines = 0;
    WorkspaceKeyStore m_store;
    KeyTally m_tally;
    KeyGuard m_guard;
};

} // namespace chargeonce
