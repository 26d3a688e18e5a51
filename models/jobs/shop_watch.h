#pragma once

#include "models/jobs/workers.h"
#include "models/session/monitor.h"

#include <QTimer>

namespace chargeonce {

/// How far a count of zero can be believed.
enum class Assurance {
    None,     ///< A source is failing, stale or not yet read.
    Partial,  ///< Everything is current, but something could not be checked.
    Complete, ///< Only then may a page say that all is clear.
};

/// One open shop, for the pages of a window: its workers, its monitor and the totals of its alerts.
class ShopWatch : public QObject {
    Q_OBJECT

public:
    explicit ShopWatch(const Setup& setup);

    Workers& workers() { return m_workers; }
    const Profile& profile() const { return m_workers.setup().profile; }
    const QTimeZone& zone() const { return profile().timezone; }
    const Health& health() const { return m_monitor.health(); }

    /// Empty until they are first read.
    const std::optional<AlertTotals>& totals() const { return m_totals; }
    const std::optional<Failure>& totalsFailure() const { return m_totalsFailure; }
    /// Of `totals`: the worse of the health now, and the health that was known before they were read.
    Assurance assurance() const;
    bool isAllClear() const { return assurance() == Assurance::Complete && m_totals->open == 0; }

    /// Looks at both sources now.
    void refresh() { m_monitor.refresh(); }
    /// Both say that this window has just changed something.
    void noteTriage();
    void noteRepair();

signals:
    /// The health, the totals or just the time moved on; at least once a second.
    void statusChanged();
    void alertsChanged();
    void recordsChanged();
    void repaired();

private:
    void readTotals();

    Workers m_workers;
    Monitor m_monitor;
    QTimer m_clock;
    LatestJob m_read;
    bool m_isReadDue = false;
    std::optional<AlertTotals> m_totals;
    std::optional<Failure> m_totalsFailure;
    Health m_healthBeforeTotals;
};

} // namespace chargeonce
