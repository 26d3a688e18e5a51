#include "models/keys/key_count_store.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

using std::chrono::minutes;

/// Between two flushes. A key that is busy enough to be stored is all but sure to be among the first.
constexpr std::size_t mostRepeatsHeld = 1'000;
constexpr std::size_t mostRepeatsStored = 50;

std::int64_t minuteOf(Moment moment) {
    return moment.time_since_epoch() / 1min;
}

KeyCounts readCounts(const Row& row) {
    return {row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
}

RepeatsByMinuteRouteAndKey busiestOf(const RepeatsByMinuteRouteAndKey& repeats) {
    std::vector<std::pair<RepeatsByMinuteRouteAndKey::key_type, std::int64_t>> ranked(repeats.rbegin(),
                                                                                      repeats.rend());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    ranked.resize(std::min(ranked.size(), mostRepeatsStored));
    return {ranked.begin(), ranked.end()};
}

} // namespace

void KeyCountStore::add(const CountsByMinuteAndRoute& counts, const RepeatsByMinuteRouteAndKey& repeats) {
    std::vector<Values> rows;
    for (const auto& [place, count] : counts) {
        rows.push_back({place.first.time_since_epoch().count(), place.second, count.hits, count.misses,
                        count.conflicts, count.mismatches});
    }
    Transaction transaction(m_workspace.connection());
    m_workspace.connection().insertRows(
        m_workspace.sql(
            "INSERT INTO @key_counts AS held (epoch_minute, route, hits, misses, conflicts, mismatches)"),
        rows,
        "ON CONFLICT (epoch_minute, route) DO UPDATE SET hits = held.hits + excluded.hits, "
        "misses = held.misses + excluded.misses, conflicts = held.conflicts + excluded.conflicts, "
        "mismatches = held.mismatches + excluded.mismatches");
    m_workspace.connection().insertRows(
        m_workspace.sql("INSERT INTO @key_repeats AS held (epoch_minute, route, key_text, repeats)"),
        pluck(repeats,
              [](const auto& entry) {
                  const auto& [minute, route, key] = entry.first;
                  return Values{minuteOf(minute), route, key, entry.second};
              }),
        "ON CONFLICT (epoch_minute, route, key_text) DO UPDATE SET repeats = held.repeats + "
        "excluded.repeats");
    transaction.commit();
}

std::int64_t KeyCountStore::purge(Moment now, int limit) {
    const auto purgeFrom = [&](const char* table, const char* identity, Duration keptFor) {
        return m_workspace.connection().execute(
            m_workspace.sql(
                fill("DELETE FROM %1 WHERE (%2) IN (SELECT %2 FROM %1 WHERE epoch_minute < ? LIMIT ?)", table,
                     identity)),
            {minuteOf(now - keptFor), limit});
    };
    return purgeFrom("@key_counts", "epoch_minute, route", countsKeptFor) +
           purgeFrom("@key_repeats", "epoch_minute, route, key_text", repeatsKeptFor);
}

std::map<QString, KeyCounts> KeyCountStore::totalsByRoute(Period period) {
    std::map<QString, KeyCounts> totals;
    m_workspace.connection().query(
        m_workspace.sql(
            "SELECT route, SUM(hits), SUM(misses), SUM(conflicts), SUM(mismatches) FROM @key_counts "
            "WHERE epoch_minute BETWEEN ? AND ? AND route <> '' GROUP BY route"),
        {minuteOf(period.from), minuteOf(period.to - 1us)},
        [&](const Row& row) { totals[row.text(0)] = readCounts(row); });
    return totals;
}

std::vector<KeyRepeats> KeyCountStore::busiestKeys(Period period, const QString& route, int limit) {
    return m_workspace.connection().rows(
        m_workspace.sql(
            "SELECT route, key_text, SUM(repeats) FROM @key_repeats WHERE epoch_minute BETWEEN ? AND ? "
            "AND ? IN (route, '') GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT ?"),
        {minuteOf(period.from), minuteOf(period.to - 1us), route, limit},
        [](const Row& row) { return KeyRepeats{row.text(0), row.text(1), row.integer(2)}; });
}

bool KeyCountStore::isEmpty() {
    return !m_workspace.connection().integer(m_workspace.sql("SELECT 1 FROM @key_counts LIMIT 1"));
}

QStringList KeyCountStore::routes() {
    QStringList routes;
    m_workspace.connection().query(
        m_workspace.sql("SELECT DISTINCT route FROM @key_counts WHERE route <> ''"), {},
        [&](const Row& row) { routes.append(row.text(0)); });
    routes.sort();
    return routes;
}

KeySeries KeyCountStore::series(Period period, minutes bucketWidth, const QString& route) {
    if (bucketWidth < 1min || (period.to - period.from) / bucketWidth > maxBuckets) {
        throw Failure(
            FailureKind::Invalid,
            fill("A series has up to %1 of a minute or more. Ask for wider ones, or a shorter period.",
                 counted(maxBuckets, "bucket")));
    }
    const std::int64_t first = period.from.time_since_epoch() / bucketWidth;
    KeySeries series;
    for (Moment start(first * bucketWidth); start < period.to; start += bucketWidth) {
        series.buckets.push_back({.period = {start, start + bucketWidth}});
    }
    const std::int64_t width = bucketWidth.count();
    Values values{first * width, (first + std::ssize(series.buckets)) * width};
    if (!route.isEmpty()) {
        values.emplace_back(route);
    }
    m_workspace.connection().query(
        m_workspace.sql(
            fill("SELECT epoch_minute / %1, SUM(hits), SUM(misses), SUM(conflicts), SUM(mismatches) "
                 "FROM @key_counts WHERE epoch_minute >= ? AND epoch_minute < ? %2 GROUP BY 1",
                 width, route.isEmpty() ? "" : "AND route IN (?, '')")),
        values, [&](const Row& row) {
            const KeyCounts counts = readCounts(row);
            series.buckets.at(row.integer(0) - first).counts = counts;
            series.total += counts;
        });
    return series;
}

void KeyTally::add(Moment at, const QString& route, const KeyCounts& counts, const QString& key) {
    const std::scoped_lock lock(m_mutex);
    const Minute minute = std::chrono::floor<minutes>(at);
    m_unflushed[{minute, route}] += counts;
    const auto repeats = counts.hits + counts.conflicts;
    if (repeats == 0 || key.isEmpty()) {
        return;
    }
    if (m_repeats.size() < mostRepeatsHeld) {
        m_repeats[{minute, route, key}] += repeats;
    } else if (const auto held = m_repeats.find({minute, route, key}); held != m_repeats.end()) {
        held->second += repeats;
    }
}

void KeyTally::flush(KeyCountStore store) {
    std::unique_lock lock(m_mutex);
    const CountsByMinuteAndRoute batch = std::exchange(m_unflushed, {});
    const RepeatsByMinuteRouteAndKey repeats = std::exchange(m_repeats, {});
    lock.unlock();
    if (batch.empty()) {
        return;
    }
    try {
        store.add(batch, busiestOf(repeats));
    } catch (const Failure& failure) {
        if (failure.kind() != FailureKind::OutcomeUnknown) {
            for (const auto& [place, counts] : batch) {
                add(place.first, place.second, counts);
            }
        }
        throw;
    }
}

} // namespace chargeonce
