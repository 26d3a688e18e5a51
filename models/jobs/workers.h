#pragma once

#include "models/jobs/job_pool.h"
#include "models/session/session.h"

namespace chargeonce {

/// Each lane has threads of its own, so that a quick read never queues behind a slow one.
enum class Lane {
    Local,   ///< Reads of the mirror and the workspace.
    Network, ///< Reads that ask Paystack or the shop.
    Change,  ///< Whatever writes, one at a time and in order.
};

/// The threads that work on one shop for a window, each with a `Session` of its own.
/// For work that has no shop yet, use a `JobPool`.
class Workers {
public:
    explicit Workers(Setup setup) : m_setup(std::move(setup)) {}
    ~Workers();
    Q_DISABLE_COPY_MOVE(Workers)

    const Setup& setup() const { return m_setup; }

    /// As `JobPool::run`, for `work(Session&)` or `work(Session&, const Progress&)`.
    template <class Work, class Done>
    Job run(Lane lane, QObject* owner, Work work, Done done, Progress onProgress = ignoreProgress) {
        const auto withSession = [this, work = std::move(work)](JobContext& context) mutable {
            Session& session = sessionOfThisThread();
            session.cancellation().follow(context.cancellation.token());
            if constexpr (std::is_invocable_v<Work&, Session&>) {
                return work(session);
            } else {
                return work(session, context.progress);
            }
        };
        return poolOf(lane).run(owner, withSession, std::move(done), std::move(onProgress));
    }

private:
    Session& sessionOfThisThread() const;
    JobPool& poolOf(Lane lane);

    Setup m_setup;
    JobPool m_local{2};
    JobPool m_network{2};
    JobPool m_change{1};
};

} // namespace chargeonce
