#include "models/jobs/shop_watch.h"

namespace chargeonce {
namespace {

Assurance assuranceOf(const Health& health, Moment now) {
    if (health.isComplete(now)) {
        return Assurance::Complete;
    }
    return health.isCurrent(now) ? Assurance::Partial : Assurance::None;
}

} // namespace

ShopWatch::ShopWatch(const Setup& setup) : m_workers(setup), m_monitor(setup) {
    connect(&m_monitor, &Monitor::healthChanged, this, [this] {
        readTotals();
        emit statusChanged();
    });
    connect(&m_monitor, &Monitor::alertsChanged, this, &ShopWatch::alertsChanged);
    connect(&m_monitor, &Monitor::recordsChanged, this, &ShopWatch::recordsChanged);
    connect(this, &ShopWatch::alertsChanged, this, &ShopWatch::readTotals);
    connect(&m_clock, &QTimer::timeout, this, &ShopWatch::statusChanged);
    m_clock.start(1s);
    readTotals();
}

Assurance ShopWatch::assurance() const {
    if (!m_totals || m_totalsFailure) {
        return Assurance::None;
    }
    const Moment now = currentTime();
    return std::min(assuranceOf(m_healthBeforeTotals, now), assuranceOf(health(), now));
}

void ShopWatch::noteTriage() {
    emit alertsChanged();
}

void ShopWatch::noteRepair() {
    m_monitor.refresh();
    emit alertsChanged();
    emit repaired();
}

void ShopWatch::readTotals() {
    // A read under way is left to finish: replacing it each time could starve it during a busy sync.
    m_isReadDue = m_read.isRunning();
    if (m_isReadDue) {
        return;
    }
    m_read = m_workers.run(
        Lane::Local, this, [](Session& session) { return session.alerts().totals(); },
        [this, healthBefore = health()](const Result<AlertTotals>& totals) {
            m_totalsFailure.reset();
            if (totals) {
                m_totals = *totals;
                m_healthBeforeTotals = healthBefore;
            } else {
                m_totalsFailure = totals.error();
            }
            if (m_isReadDue) {
                readTotals();
            }
            emit statusChanged();
        });
}

} // namespace chargeonce
