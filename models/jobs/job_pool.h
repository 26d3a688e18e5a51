#pragma once

#include "models/core/cancellation.h"
#include "models/core/failure.h"
#include "models/core/progress.h"

#include <QObject>
#include <QPointer>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace chargeonce {

/// What running work is given: the way to be interrupted, and the way to say how far it is.
struct JobContext {
    Cancellation cancellation;
    Progress progress;
};

/// A handle on queued or running work, for the thread that asked for it. Dropping it changes nothing.
class Job {
public:
    /// Interrupts the work. Its callback still comes, with a `Cancelled` failure unless it had finished.
    void cancel();
    /// Interrupts the work and drops its callbacks.
    void abandon();
    bool isRunning() const { return m_state && m_state->isWanted(); }

private:
    friend class JobPool;

    struct State {
        std::stop_source stop;
        QPointer<QObject> owner;
        QMetaObject::Connection ownerWatch;
        bool isOver = false;

        bool isWanted() const { return owner && !isOver; }
    };

    std::shared_ptr<State> m_state;
};

/// The newest request wins: assigning a job abandons the one before it.
class LatestJob {
public:
    LatestJob() = default;
    ~LatestJob() { abandon(); }
    Q_DISABLE_COPY_MOVE(LatestJob)

    LatestJob& operator=(Job job) {
        abandon();
        m_job = std::move(job);
        return *this;
    }
    void cancel() { m_job.cancel(); }
    void abandon() { m_job.abandon(); }
    bool isRunning() const { return m_job.isRunning(); }

private:
    Job m_job;
};

/// Long-lived threads for blocking work. Callbacks arrive on the thread that made the pool.
class JobPool {
public:
    explicit JobPool(int threadCount = 1);
    /// Interrupts what is running, waits for it, and drops what is queued.
    ~JobPool();
    Q_DISABLE_COPY_MOVE(JobPool)

    /// Calls `work(JobContext&)` on a thread of the pool, then `done(Result<T>)` here. If `owner` dies first,
    /// the work is interrupted and neither callback comes, so `work` must capture by value.
    template <class Work, class Done>
    Job run(QObject* owner, Work work, Done done, Progress onProgress = ignoreProgress) {
        return enqueue(
            owner, std::move(onProgress),
            [work = std::move(work), done = std::move(done)](JobContext& context) mutable -> Delivery {
                using Outcome = Result<std::invoke_result_t<Work&, JobContext&>>;
                const auto outcome = std::make_shared<Outcome>(attempt([&] {
                    context.cancellation.check();
                    try {
                        return work(context);
                    } catch (const Failure&) {
                        throw;
                    } catch (const std::exception& error) {
                        throw unexpectedFailure(error);
                    }
                }));
                return [done, outcome]() mutable { done(std::move(*outcome)); };
            });
    }

    /// Interrupts everything without waiting, so that several pools can wind down side by side.
    void requestStop();

private:
    using Delivery = std::function<void()>;

    struct Task {
        std::shared_ptr<Job::State> state;
        Progress onProgress;
        std::function<Delivery(JobContext&)> perform;
    };

    static Failure unexpectedFailure(const std::exception& error);
    Job enqueue(QObject* owner, Progress onProgress, std::function<Delivery(JobContext&)> perform);
    void serve(const std::stop_token& closing);
    void perform(const Task& task);

    QObject m_inbox;
    std::mutex m_mutex;
    std::condition_variable_any m_hasTask;
    std::deque<Task> m_queue;
    std::vector<std::jthread> m_threads;
};

} // namespace chargeonce
