#pragma once

#include <chrono>
#include <csignal>

namespace chargeonce::cli {

/// Holds back the signals that end a program, from this thread and from those that it starts later.
class StopSignals {
public:
    StopSignals() {
        sigemptyset(&m_held);
        for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
            sigaddset(&m_held, number);
        }
        pthread_sigmask(SIG_BLOCK, &m_held, nullptr);
    }

    void wait() const {
        int received = 0;
        sigwait(&m_held, &received);
    }

    /// For less than a second. True if one came.
    bool waitFor(std::chrono::nanoseconds limit) const {
        const timespec timeout{.tv_nsec = limit.count()};
        return sigtimedwait(&m_held, nullptr, &timeout) > 0;
    }

private:
    sigset_t m_held{};
};

} // namespace chargeonce::cli
