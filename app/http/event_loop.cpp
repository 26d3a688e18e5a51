#include "app/http/event_loop.h"

#include <QThreadPool>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <future>
#include <thread>

namespace chargeonce {

namespace asio = boost::asio;

struct EventLoop::Threads {
    asio::io_context context{1};
    QThreadPool workers;
    std::thread loop{[this] {
        const auto keepRunning = asio::make_work_guard(context);
        context.run();
    }};
};

EventLoop::EventLoop(int mostWorkers) : m_threads(std::make_unique<Threads>()) {
    m_threads->workers.setMaxThreadCount(mostWorkers);
}

// NOLINTNEXTLINE(bugprone-exception-escape): with its threads left running, ending is all there is to do.
EventLoop::~EventLoop() {
    m_threads->workers.waitForDone();
    m_threads->context.stop();
    m_threads->loop.join();
}

asio::io_context& EventLoop::context() {
    return m_threads->context;
}

void EventLoop::post(Task task) {
    asio::post(context(), std::move(task));
}

void EventLoop::runAndWait(const Task& task) {
    const auto ran = std::make_shared<std::promise<void>>();
    const std::future<void> done = ran->get_future();
    post([&task, ran] {
        task();
        ran->set_value();
    });
    done.wait();
}

void EventLoop::after(Duration delay, Task task) {
    const auto timer = std::make_shared<asio::steady_timer>(context(), delay);
    timer->async_wait([timer, due = std::move(task)](boost::system::error_code /*error*/) { due(); });
}

void EventLoop::offload(Task work, Task next) {
    m_threads->workers.start([this, first = std::move(work), second = std::move(next)]() mutable {
        first();
        post(std::move(second));
    });
}

} // namespace chargeonce
