#include "models/keys/key_count_store.h"

namespace chargeonce {

using std::chrono::minutes;

void KeyCountStore::add(const CountsByMinuteAndRoute& counts) {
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
    transaction.commit();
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
            const KeyCounts counts{row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
            series.buckets.at(row.integer(0) - first).counts = counts;
            series.total += counts;
        });
    return series;
}

void KeyTally::add(Moment at, const QString& route, const KeyCounts& counts) {
    const std::scoped_lock lock(m_mutex);
    m_unflushed[{std::chrono::floor<minutes>(at), route}] += counts;
}

void KeyTally::flush(KeyCountStore store) {
    std::unique_lock lock(m_mutex);
    const CountsByMinuteAndRoute batch = std::exchange(m_unflushed, {});
    lock.unlock();
    if (batch.empty()) {
        return;
    }
    try {
        store.add(batch);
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
