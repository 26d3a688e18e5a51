#pragma once

#include "models/session/health.h"

#include <QObject>

#include <memory>

namespace chargeonce {

struct Setup;

/// Keeps the workspace, the mirror and the alerts current from threads of its own, through outages.
/// Its signals arrive on the thread that made it.
class Monitor : public QObject {
    Q_OBJECT

public:
    explicit Monitor(const Setup& setup, QObject* parent = nullptr);
    ~Monitor() override;

    const Health& health() const { return m_health; }
    /// Looks at both sources now, as after a repair.
    void refresh();

signals:
    void healthChanged();
    void alertsChanged();
    /// Orders, markers or charges changed.
    void recordsChanged();

private:
    class Threads;
    Health m_health;
    std::unique_ptr<Threads> m_threads;
};

} // namespace chargeonce
