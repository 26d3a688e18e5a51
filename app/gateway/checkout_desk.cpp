#include "app/gateway/checkout_desk.h"

#include "app/gateway/key_desk.h"

namespace chargeonce {
namespace {

constexpr int mostJobs = 128;
constexpr int databaseSessions = 4;
constexpr Duration sessionWait = 20s;

} // namespace

CheckoutDesk::CheckoutDesk(EventLoop& loop, const Setup& setup, const std::stop_token& abort,
                           std::string_view kind, ReadJob readJob, Conclude conclude)
    : m_loop(loop), m_setup(setup), m_kind(kind), m_readJob(readJob), m_conclude(std::move(conclude)),
      m_lane(mostJobs),
      m_paystackSessions(mostJobs, sessionWait, [this, abort] { return makeRequestSession(m_setup, abort); }),
      m_databaseSessions(databaseSessions, sessionWait,
                         [this, abort] { return makeRequestSession(m_setup, abort); }) {}

void CheckoutDesk::handle(Call& call) {
    readBody(
        m_loop, call, [this, &call] { return m_readJob(m_setup, call.request()); },
        [this, &call](const tl::expected<CustomerJob, ServerResponse>& job) { enqueue(call, job); });
}

void CheckoutDesk::enqueue(Call& call, const tl::expected<CustomerJob, ServerResponse>& job) {
    if (!job) {
        m_conclude(call, {m_kind, job.error()});
    } else if (const auto running = m_waiting.find(job->subject); running != m_waiting.end()) {
        running->second.push_back(&call);
    } else if (m_lane.enter()) {
        m_waiting[job->subject] = {&call};
        start(*job);
    } else {
        m_conclude(call, {m_kind, overloadResponse()});
    }
}

void CheckoutDesk::start(const CustomerJob& job) {
    const std::vector<Call*> calls = std::exchange(m_waiting.at(job.subject), {});
    if (calls.empty()) {
        m_waiting.erase(job.subject);
        m_lane.leave();
        return;
    }
    const auto respond = std::make_shared<Responder>();
    m_loop.offload([this, job, respond] { *respond = run(job); },
                   [this, job, calls, respond] {
                       start(job);
                       for (Call* call : calls) {
                           m_conclude(*call, {m_kind, (*respond)(call->request())});
                       }
                   });
}

Responder CheckoutDesk::run(const CustomerJob& job) {
    const auto lendSession = [this](const std::function<void(Session&)>& work) {
        m_databaseSessions.use(work);
    };
    try {
        return m_paystackSessions.use(
            [&](Session& own) { return job.run({own, lendSession, m_linkLifetime}); });
    } catch (const std::exception&) {
        return [](const ServerRequest& /*request*/) { return internalErrorResponse(); };
    }
}

} // namespace chargeonce
