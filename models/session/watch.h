#pragma once

#include "models/core/cancellation.h"
#include "models/core/ids.h"
#include "models/session/health.h"

#include <condition_variable>
#include <mutex>

namespace chargeonce {

struct Setup;

/// A pause that another thread can cut short.
class Alarm {
public:
    void ring();
    /// True if it was rung.
    bool wait(Duration duration, const std::stop_token& stop);

private:
    std::mutex m_mutex;
    std::condition_variable_any m_condition;
    bool m_isRung = false;
};

/// What the two watching threads tell each other and the window. Safe from any thread.
class Noticeboard {
public:
    std::function<void(const Health&)> onHealth;
    std::function<void()> onAlerts;
    std::function<void()> onRecords;

    Alarm shopAlarm;
    Alarm paystackAlarm;
    std::atomic_bool isRefreshWanted = false;

    Health health();
    void update(const std::function<void(Health&)>& change);

    /// What the check of the webhook endpoint could not see.
    struct EndpointCoverage {
        QStringList gaps;
        QStringList notes;
    };
    void setEndpointCoverage(EndpointCoverage coverage);
    EndpointCoverage endpointCoverage();

    /// References that the shop has just written, and our copy of Paystack may be behind on.
    void addSightings(std::vector<Reference> references);
    std::vector<Reference> takeSightings();

private:
    std::mutex m_mutex;
    Health m_health;
    EndpointCoverage m_endpointCoverage;
    std::vector<Reference> m_sightings;
};

/// Each runs until it is stopped, and starts afresh after a failure.
void watchShop(const Setup& setup, Noticeboard& board, const std::stop_token& stop);
void watchPaystack(const Setup& setup, Noticeboard& board, const std::stop_token& stop);

} // namespace chargeonce
