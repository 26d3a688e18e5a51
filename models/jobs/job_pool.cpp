#include "models/jobs/job_pool.h"

namespace chargeonce {

void Job::cancel() {
    if (m_state) {
        m_state->stop.request_stop();
    }
}

void Job::abandon() {
    cancel();
    if (m_state) {
        m_state->isOver = true;
    }
}

JobPool::JobPool(int threadCount) {
    for (int started = 0; started < threadCount; ++started) {
        m_threads.emplace_back([this](const std::stop_token& closing) { serve(closing); });
    }
}

JobPool::~JobPool() {
    requestStop();
    m_threads.clear();
}

void JobPool::requestStop() {
    for (std::jthread& thread : m_threads) {
        thread.request_stop();
    }
}

Failure JobPool::unexpectedFailure(const std::exception& error) {
    // Nothing is known about how far the work got, so this must not read as "nothing changed".
    return {
        FailureKind::OutcomeUnknown,
        fill("ChargeOnce hit an error of its own (%1). Check the result before trying again.", error.what())};
}

Job JobPool::enqueue(QObject* owner, Progress onProgress, std::function<Delivery(JobContext&)> perform) {
    Job job;
    job.m_state = std::make_shared<Job::State>();
    job.m_state->owner = owner;
    job.m_state->ownerWatch = QObject::connect(owner, &QObject::destroyed, &m_inbox,
                                               [stop = job.m_state->stop]() mutable { stop.request_stop(); });
    {
        const std::scoped_lock lock(m_mutex);
        m_queue.push_back({job.m_state, std::move(onProgress), std::move(perform)});
    }
    m_hasTask.notify_one();
    return job;
}

void JobPool::serve(const std::stop_token& closing) {
    while (true) {
        std::unique_lock lock(m_mutex);
        m_hasTask.wait(lock, closing, [this] { return !m_queue.empty(); });
        if (closing.stop_requested()) {
            return;
        }
        const Task task = std::move(m_queue.front());
        m_queue.pop_front();
        lock.unlock();

        const std::stop_callback interrupt(closing, [&] { task.state->stop.request_stop(); });
        perform(task);
    }
}

void JobPool::perform(const Task& task) {
    JobContext context;
    context.cancellation.follow(task.state->stop.get_token());
    context.progress = [this, state = task.state, onProgress = task.onProgress](const QString& activity) {
        const auto report = [state, onProgress, activity] {
            if (state->isWanted()) {
                onProgress(activity);
            }
        };
        QMetaObject::invokeMethod(&m_inbox, report, Qt::QueuedConnection);
    };
    auto finish = [state = task.state, deliver = task.perform(context)] {
        QObject::disconnect(state->ownerWatch);
        const bool isWanted = state->isWanted();
        state->isOver = true;
        if (isWanted) {
            deliver();
        }
    };
    QMetaObject::invokeMethod(&m_inbox, std::move(finish), Qt::QueuedConnection);
}

} // namespace chargeonce
