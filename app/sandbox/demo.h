#pragma once

#include "models/session/session.h"

namespace chargeonce {

enum class Trouble { DoubleClick, LostWebhook, CrashAfterMarker, RetryStorm };
constexpr auto namesOf(Trouble /*tag*/) {
    using enum Trouble;
    return std::to_array<EnumName<Trouble>>(
        {{DoubleClick, "double_click", "Double click"},
         {LostWebhook, "lost_webhook", "Lost webhook"},
         {CrashAfterMarker, "crash_after_marker", "Crash after the marker"},
         {RetryStorm, "retry_storm", "Retry storm"}});
}

/// A simulated Paystack and a SQLite shop with a month of trade, on loopback and in a temporary folder.
/// Trade goes on from a thread of its own until this is destroyed, which also removes the folder: close
/// every session and monitor on it first.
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

    /// Starts the trouble and returns at once, with a sentence on what to watch for. Thread-safe.
    QString makeTrouble(Trouble trouble);

private:
    class World;
    std::unique_ptr<World> m_world;
};

} // namespace chargeonce
