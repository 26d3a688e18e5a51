#pragma once

#include "app/gateway/gateway.h"
#include "app/gateway/key_desk.h"
#include "models/keys/key_count_store.h"

#include <thread>

namespace chargeonce {

/// Stores the counters, purges and watches the key store, on a thread of its own.
class Chores {
public:
    /// Throws an `Invalid` failure for a key store that must not be used. One that is down is only logged.
    Chores(const Setup& setup, KeyDesk& keys, KeyTally& tally, GatewayLog log, const std::stop_token& abort);

    /// Stores the last counts, unless `abort` comes first, and ends the thread.
    void finish() { m_thread = {}; }
    bool areKeysUp() const { return m_areKeysUp; }

private:
    void run(Session& session, KeyTally& tally, const std::stop_token& stop);
    Result<void> probeKeys();
    /// Logs a chore's trouble when it starts, changes or ends.
    void report(const QString& subject, const Result<void>& result);

    KeyDesk& m_keys;
    GatewayLog m_log;
    std::atomic<bool> m_areKeysUp = false;
    std::map<QString, QString> m_troubles;
    QString m_lossWarning;
    std::jthread m_thread; ///< Stores the last counts as it stops.
};

} // namespace chargeonce
