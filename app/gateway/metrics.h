#pragma once

#include "models/core/moment.h"

#include <QString>

#include <map>
#include <mutex>

namespace chargeonce {

/// What one process has answered since it started, for Prometheus.
class Metrics {
public:
    /// `kind` and `outcome` are literals.
    void countRequest(std::string_view kind, int status, Duration taken);
    void countKey(const QString& route, std::string_view outcome);

    /// The text exposition format, with these gauges: their help text and value, by name.
    QByteArray text(const std::map<QString, std::pair<QString, int>>& gauges) const;

private:
    static constexpr auto bucketEnds = std::to_array<Duration>({5ms, 25ms, 100ms, 500ms, 2s, 10s});
    struct Timings {
        std::array<std::int64_t, bucketEnds.size()> within{};
        std::int64_t count = 0;
        Duration sum{};
    };

    mutable std::mutex m_mutex;
    std::map<std::pair<std::string_view, int>, std::int64_t> m_requests;
    std::map<std::pair<QString, std::string_view>, std::int64_t> m_keys;
    std::map<std::string_view, Timings> m_timings;
};

} // namespace chargeonce
