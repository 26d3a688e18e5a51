#include "models/session/watch.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr std::size_t mostSightings = 500;

} // namespace

void Alarm::ring() {
    const std::scoped_lock lock(m_mutex);
    m_isRung = true;
    m_condition.notify_all();
}

bool Alarm::wait(Duration duration, const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    m_condition.wait_for(lock, stop, duration, [this] { return m_isRung; });
    return std::exchange(m_isRung, false);
}

Health Noticeboard::health() {
    const std::scoped_lock lock(m_mutex);
    return m_health;
}

void Noticeboard::update(const std::function<void(Health&)>& change) {
    const std::scoped_lock lock(m_mutex);
    change(m_health);
    onHealth(m_health);
}

void Noticeboard::setEndpointCoverage(EndpointCoverage coverage) {
    const std::scoped_lock lock(m_mutex);
    m_endpointCoverage = std::move(coverage);
}

Noticeboard::EndpointCoverage Noticeboard::endpointCoverage() {
    const std::scoped_lock lock(m_mutex);
    return m_endpointCoverage;
}

void Noticeboard::addSightings(std::vector<Reference> references) {
    const std::scoped_lock lock(m_mutex);
    append(m_sightings, std::move(references));
    m_sightings.resize(std::min(m_sightings.size(), mostSightings));
}

std::vector<Reference> Noticeboard::takeSightings() {
    const std::scoped_lock lock(m_mutex);
    return distinct(std::exchange(m_sightings, {}));
}

} // namespace chargeonce
