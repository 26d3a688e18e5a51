#pragma once

#include "models/core/moment.h"

#include <QtGlobal>

#include <functional>
#include <memory>

namespace boost::asio {
class io_context; // NOLINT(readability-identifier-naming): Boost names it.
} // namespace boost::asio

namespace chargeonce {

/// One thread that does all the waiting on sockets, with worker threads for whatever would block it.
class EventLoop {
public:
    using Task = std::function<void()>;

    /// Workers start as they are needed.
    explicit EventLoop(int mostWorkers);
    /// Waits for the workers, and drops the tasks that have not begun.
    ~EventLoop();
    Q_DISABLE_COPY_MOVE(EventLoop)

    boost::asio::io_context& context();

    /// Runs the task on the loop. Any thread may call it.
    void post(Task task);
    /// The same from another thread, which waits until it has run.
    void runAndWait(const Task& task);
    void after(Duration delay, Task task);
    /// Runs `work`, which must not throw, on a worker, and then `next` on the loop.
    void offload(Task work, Task next);

private:
    struct Threads;
    std::unique_ptr<Threads> m_threads;
};

} // namespace chargeonce
