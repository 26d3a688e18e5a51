#pragma once

#include "models/checkout/link_lifetime.h"
#include "models/net/http_message.h"
#include "models/session/session.h"

namespace chargeonce {

/// What a checkout or a callback works with. Database connections are few, so it borrows one for each step,
/// and holds none while it waits for Paystack or for another process.
struct JobSources {
    /// For Paystack and the profile only: its databases are never opened.
    Session& own;
    std::function<void(const std::function<void(Session&)>&)> lendSession;
    LinkLifetime& linkLifetime;

    template <class Work>
    auto withDatabases(const Work& work) const {
        std::optional<std::invoke_result_t<Work, Session&>> result;
        lendSession([&](Session& session) { result.emplace(work(session)); });
        return std::move(*result);
    }
};

/// Words a job's result for one of the requests that share it. It does not block.
using Responder = std::function<ServerResponse(const ServerRequest&)>;

/// The work behind a request. Requests with the same subject can share one run.
struct CustomerJob {
    QString subject;
    /// Blocks, and turns every `Failure` into a response.
    std::function<Responder(const JobSources&)> run;
};

// These two read a request without blocking, and give the answer instead if it needs no work. The job refers
// to the setup.

/// POST /checkout
tl::expected<CustomerJob, ServerResponse> checkoutJob(const Setup& setup, const ServerRequest& request);
/// GET /callback
tl::expected<CustomerJob, ServerResponse> callbackJob(const Setup& setup, const ServerRequest& request);

} // namespace chargeonce
