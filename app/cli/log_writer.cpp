#include "app/cli/log_writer.h"

#include "app/cli/terminal.h"
#include "models/core/platform_process.h"
#include "models/core/text.h"

namespace chargeonce::cli {
namespace {

constexpr std::size_t mostLinesHeld = 50'000;
constexpr auto gatheringTime = 10ms;

} // namespace

void LogWriter::add(const QString& text) {
    const std::scoped_lock lock(m_mutex);
    if (m_lines.size() == mostLinesHeld) {
        ++m_dropped;
        return;
    }
    m_lines.push_back({currentTime(), text});
    if (m_lines.size() == 1) {
        m_added.notify_one();
    }
}

void LogWriter::run(const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    while (m_added.wait(lock, stop, [this] { return !m_lines.empty(); })) {
        m_added.wait_for(lock, stop, gatheringTime, [] { return false; });
        const std::vector<Line> lines = std::exchange(m_lines, {});
        lock.unlock();
        write(lines);
        lock.lock();
    }
}

void LogWriter::write(const std::vector<Line>& lines) {
    QByteArray piece;
    std::int64_t count = 0;
    QByteArray time;
    Moment timed;
    for (const auto& [at, text] : lines) {
        if (const Moment rounded = std::chrono::floor<std::chrono::milliseconds>(at); rounded != timed) {
            timed = rounded;
            time = isoText(at).toLatin1() + ' ';
        }
        const QByteArray line = neutralised(text).toUtf8();
        if (count > 0 && piece.size() + time.size() + line.size() >= platform::readyPipeBytes()) {
            send(piece, std::exchange(count, 0));
            piece.resize(0);
        }
        piece.append(time).append(line).append('\n');
        ++count;
    }
    send(piece, count);
    if (m_dropped > 0 && platform::errorsAreBeingRead()) {
        send(fill("%1 Dropped %2 while the log was not being read.\n", isoText(currentTime()),
                  counted(m_dropped.exchange(0), "line"))
                 .toUtf8(),
             1);
    }
}

void LogWriter::send(const QByteArray& bytes, std::int64_t lines) {
    if (platform::errorsAreBeingRead()) {
        std::fwrite(bytes.constData(), 1, bytes.size(), stderr);
    } else {
        m_dropped += lines;
    }
}

} // namespace chargeonce::cli
