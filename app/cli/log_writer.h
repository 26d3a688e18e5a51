#pragma once

#include "models/core/moment.h"

#include <QString>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace chargeonce::cli {

/// Writes timed lines to standard error in batches, on a thread of its own. It drops and counts lines while
/// nobody reads them: a full pipe must not stop the shop.
class LogWriter {
public:
    /// Any thread may call it.
    void add(const QString& text);

private:
    struct Line {
        Moment at;
        QString text;
    };

    void run(const std::stop_token& stop);
    void write(const std::vector<Line>& lines);
    void send(const QByteArray& bytes, std::int64_t lines);

    std::mutex m_mutex;
    std::condition_variable_any m_added;
    std::vector<Line> m_lines;
    std::atomic<std::int64_t> m_dropped = 0;
    /// Writes the last lines as it stops.
    std::jthread m_thread{[this](const std::stop_token& stop) { run(stop); }};
};

} // namespace chargeonce::cli
