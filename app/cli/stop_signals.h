#pragma once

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

private:
    sigset_t m_held{};
};

} // namespace chargeonce::cli
