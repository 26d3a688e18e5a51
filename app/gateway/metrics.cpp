#include "app/gateway/metrics.h"

#include "models/core/text.h"

namespace chargeonce {
namespace {

QString seconds(Duration duration) {
    return QString::number(std::chrono::duration<double>(duration).count(), 'g', 15);
}

QString heading(const QString& name, const char* type, const QString& help) {
    return fill("# HELP chargeonce_%1 %3\n# TYPE chargeonce_%1 %2\n", name, type, help);
}

} // namespace

void Metrics::countRequest(std::string_view kind, int status, Duration taken) {
    const std::scoped_lock lock(m_mutex);
    ++m_requests[{kind, status}];
    Timings& timings = m_timings[kind];
    ++timings.count;
    timings.sum += taken;
    for (std::size_t i = 0; i < bucketEnds.size(); ++i) {
        timings.within[i] += taken <= bucketEnds[i] ? 1 : 0;
    }
}

void Metrics::countKey(const QString& route, std::string_view outcome) {
    const std::scoped_lock lock(m_mutex);
    ++m_keys[{route, outcome}];
}

// Labels need no escaping: a route's quotes, backslashes and line breaks are percent-encoded.
QByteArray Metrics::text(const std::map<QString, std::pair<QString, int>>& gauges) const {
    const std::scoped_lock lock(m_mutex);
    QString text = heading("requests_total", "counter", "Requests answered; status 0 was cut off.");
    for (const auto& [labels, count] : m_requests) {
        text += fill("chargeonce_requests_total{kind=\"%1\",status=\"%2\"} %3\n", labels.first, labels.second,
                     count);
    }
    text += heading("key_requests_total", "counter", "What the key guard did, by route.");
    for (const auto& [labels, count] : m_keys) {
        text += fill("chargeonce_key_requests_total{route=\"%1\",outcome=\"%2\"} %3\n", labels.first,
                     labels.second, count);
    }
    text += heading("request_seconds", "histogram", "From a whole request to its answer.");
    for (const auto& [kind, timings] : m_timings) {
        const QString bucket = "chargeonce_request_seconds_bucket{kind=\"%1\",le=\"%2\"} %3\n";
        for (std::size_t i = 0; i < bucketEnds.size(); ++i) {
            text += fill(bucket, kind, seconds(bucketEnds[i]), timings.within[i]);
        }
        text += fill(bucket, kind, "+Inf", timings.count);
        text += fill("chargeonce_request_seconds_sum{kind=\"%1\"} %2\n", kind, seconds(timings.sum));
        text += fill("chargeonce_request_seconds_count{kind=\"%1\"} %2\n", kind, timings.count);
    }
    for (const auto& [name, gauge] : gauges) {
        text += heading(name, "gauge", gauge.first) + fill("chargeonce_%1 %2\n", name, gauge.second);
    }
    return text.toUtf8();
}

} // namespace chargeonce
