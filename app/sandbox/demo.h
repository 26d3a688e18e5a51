#pragma once

#include "app/sandbox/trouble.h"
#include "models/session/session.h"

namespace chargeonce {

/// A simulated Paystack and a SQLite shop with a month of trade behind a real gateway, on loopback and in a
/// temporary folder. Trade goes on from a thread of its own until this is destroyed, which also removes the
/// folder: close every session and monitor on it first.
class Demo {
public:
    /// Blocks for about a second, so it is never called on the GUI thread. Throws a failure if it cannot
    /// start. The demo may then be used and destroyed on any thread.
    Demo();
    ~Demo();
    Q_DISABLE_COPY_MOVE(Demo)

    const Setup& setup() const;
    /// What another process needs to open the same shop. The key is made up, and opens nothing else.
    QString profilePath() const { return setup().profile.path; }
    const Secret& paystackKey() const { return setup().credentials.paystackKey; }

    QUrl gatewayUrl() const;

    /// Sends new trade through the gateway, as at the start, or past it. Gives a sentence on that.
    /// Thread-safe.
    QString setProtected(bool isProtected);
    /// Starts the trouble and returns at once, with a sentence on what to watch for. Thread-safe.
    QString makeTrouble(Trouble trouble);

private:
    class World;
    std::unique_ptr<World> m_world;
};

} // namespace chargeonce
