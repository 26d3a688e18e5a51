#pragma once

#include "models/session/session.h"
#include "models/webhooks/inbox.h"

namespace chargeonce {

/// Works off the inbox and the outbox, and purges old bodies, on threads of its own. Any number of processes
/// may run one on the same workspace.
class PaymentWorker {
public:
    /// Called from the worker's threads with one line that holds no secret and no body.
    using Log = std::function<void(const QString&)>;

    explicit PaymentWorker(const Setup& setup, Log log = {});
    /// Lets the attempts under way finish for up to 5 s, and leaves the rest to the next start.
    ~PaymentWorker();
    Q_DISABLE_COPY_MOVE(PaymentWorker)

    /// Looks for work now instead of within half a second. Any thread may call it.
    void wake();
    /// Who should make the first attempt at payments that are stored now. Any thread may call these two.
    FirstAttempt firstAttempt();
    /// Takes over the leases that storing gave, and wakes.
    void adopt(const std::vector<Lease>& leases);

private:
    class Crew;
    std::unique_ptr<Crew> m_crew;
};

} // namespace chargeonce
