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

/// The demo shop's browsers and API, with the real key guard between them. Serves one thread.
class Storefront {
public:
    /// Requests dated before `guardedSince` go straight to the shop.
    Storefront(Workspace workspace, Moment guardedSince);

    /// Opens a checkout at Paystack, and gives its reference.
    using OpenCheckout = std::function<Reference()>;
    /// One click on the pay button. Flaw: the page makes a new key for each click, so the guard stops the
    /// browser's retries but not a second click. Throws a failure if the shop was not reached.
    void clickPay(const Email& email, Money total, Moment at, const OpenCheckout& open);

    /// Gives the request, so that it can be sent again.
    ServerRequest addToCart(Moment at, Glitch glitch);
    Glitch usualGlitch();
    void resend(const ServerRequest& cartRequest, Moment at);

    /// Stores the counters, and purges keys that expired long ago.
    void tidyUp(Moment now);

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
