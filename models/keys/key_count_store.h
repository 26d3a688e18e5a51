#pragma once

#include "models/keys/key_counts.h"
#include "models/workspace/workspace.h"

#include <mutex>

namespace chargeonce {

using Minute = std::chrono::sys_time<std::chrono::minutes>;
using CountsByMinuteAndRoute = std::map<std::pair<Minute, QString>, KeyCounts>;

using RepeatsByMinuteRouteAndKey = std::map<std::tuple<Minute, QString, QString>, std::int64_t>;

struct KeyRepeats {
    QString route;
    QString key;
    std::int64_t repeats = 0;
};

/// The guard's counters. They stay in the workspace, wherever the keys are.
class KeyCountStore {
public:
    static constexpr std::int64_t maxBuckets = 20'000;
    static constexpr Duration countsKeptFor = 35 * 24h;
    static constexpr Duration repeatsKeptFor = 1h;

    explicit KeyCountStore(Workspace workspace) : m_workspace(workspace) {}

    /// Adds to what any process has stored, whole or not at all.
    void add(const CountsByMinuteAndRoute& counts, const RepeatsByMinuteRouteAndKey& repeats = {});
    /// Deletes up to `limit` old rows of each kind, and gives how many.
    std::int64_t purge(Moment now, int limit);

    bool isEmpty();
    QStringList routes();
    /// Throws an `Invalid` failure for more than `maxBuckets`. An empty `route` stands for all.
    KeySeries series(Period period, std::chrono::minutes bucketWidth, const QString& route);
    std::map<QString, KeyCounts> totalsByRoute(Period period);
    /// Most repeated first. Each flush stores only its busiest keys, so these counts may fall short.
    std::vector<KeyRepeats> busiestKeys(Period period, const QString& route, int limit);

private:
    Workspace m_workspace;
};

/// Counts in memory, so that a request costs no write of its own. Shared by all of a process's threads.
class KeyTally {
public:
    void add(Moment at, const QString& route, const KeyCounts& counts, const QString& key = {});
    /// Records that a gateway ran in this minute, which makes a quiet one a zero and not a gap.
    void markRunning(Moment at) { add(at, {}, {}); }
    /// If the store throws, the counts are kept for the next flush, unless they may have been stored.
    void flush(KeyCountStore store);

private:
    std::mutex m_mutex;
    CountsByMinuteAndRoute m_unflushed;
    RepeatsByMinuteRouteAndKey m_repeats;
};

} // namespace chargeonce
