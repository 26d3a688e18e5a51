#pragma once

#include "tests/soak/auditor.h"
#include "tests/soak/site.h"

#include <atomic>
#include <thread>

namespace soak {

/// Clients that send the plan's items, each until it is answered, as Paystack and a careful caller do.
class Traffic {
public:
    Traffic(const Plan& plan, Site& site, Auditor& auditor);
    /// Kills the gateways, so that no client is left waiting.
    ~Traffic();
    Q_DISABLE_COPY_MOVE(Traffic)

    /// Items from this position on are held back.
    void allowUpTo(std::size_t position) { m_allowed = position; }
    std::size_t taken() const { return m_taken; }
    std::size_t answered() const { return m_answered; }
    std::size_t retries() const { return m_retries; }

private:
    void send(const std::stop_token& stop);
    Request requestFor(const Item& item) const;

    const Plan& m_plan;
    Site& m_site;
    Auditor& m_auditor;
    const std::string m_paidAt;
    std::atomic_size_t m_allowed = 0;
    std::atomic_size_t m_taken = 0;
    std::atomic_size_t m_answered = 0;
    std::atomic_size_t m_retries = 0;
    std::vector<std::jthread> m_clients;
};

} // namespace soak
