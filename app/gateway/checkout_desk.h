#pragma once

#include "app/gateway/handled.h"
#include "app/gateway/lane.h"
#include "app/gateway/pool.h"
#include "models/checkout/customer_job.h"

namespace chargeonce {

/// Takes checkouts, or callbacks, from the loop. One job runs for each order or reference at a time. Requests
/// that come meanwhile wait without a thread, and share the next run.
class CheckoutDesk {
public:
    using ReadJob = tl::expected<CustomerJob, ServerResponse> (*)(const Setup&, const ServerRequest&);

    /// `kind` names the requests in the log and the metrics.
    CheckoutDesk(EventLoop& loop, const Setup& setup, const std::stop_token& abort, std::string_view kind,
                 ReadJob readJob, Conclude conclude);

    void handle(Call& call);

private:
    void enqueue(Call& call, const tl::expected<CustomerJob, ServerResponse>& job);
    void start(const CustomerJob& job);
    Responder run(const CustomerJob& job);

    EventLoop& m_loop;
    const Setup m_setup;
    std::string_view m_kind;
    ReadJob m_readJob;
    Conclude m_conclude;
    Lane m_lane;
    Pool<Session> m_paystackSessions;
    Pool<Session> m_databaseSessions;
    LinkLifetime m_linkLifetime;
    /// For each subject whose job is running, the calls that wait for its next run.
    std::map<QString, std::vector<Call*>> m_waiting;
};

} // namespace chargeonce
