#include "models/core/platform_process.h"

#include "models/core/platform_sockets.h"

#include <sys/resource.h>
#include <unistd.h>

#include <climits>
#include <csignal>

namespace chargeonce::platform {
namespace {

sigset_t stopSignals() {
    sigset_t numbers{};
    sigemptyset(&numbers);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        sigaddset(&numbers, number);
    }
    return numbers;
}

} // namespace

void holdStopSignals() {
    const sigset_t held = stopSignals();
    pthread_sigmask(SIG_BLOCK, &held, nullptr);
}

void awaitStopSignal() {
    const sigset_t held = stopSignals();
    int received = 0;
    sigwait(&held, &received);
}

bool awaitStopSignal(std::chrono::nanoseconds limit) {
    const sigset_t held = stopSignals();
    const timespec timeout{.tv_nsec = limit.count()};
    return sigtimedwait(&held, nullptr, &timeout) > 0;
}

void ignoreBrokenPipes() {
    std::signal(SIGPIPE, SIG_IGN);
}

void allowAllDescriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool errorsGoToTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

bool errorsAreBeingRead() {
    return becomesReady(STDERR_FILENO, {.toWrite = true});
}

qsizetype readyPipeBytes() {
    return PIPE_BUF;
}

} // namespace chargeonce::platform
