#pragma once

#include "models/core/moment.h"

#include <QTemporaryFile>

namespace chargeonce::test {

struct Conditions;

/// The clock and the disk of every program that is started while this lives. The test's own, and so the
/// simulated Paystack's, stay true.
class Machine {
public:
    Machine();
    ~Machine();
    Q_DISABLE_COPY_MOVE(Machine)

    void setClockLead(Duration lead);
    /// Files under `folder` may grow by this much in all.
    void fillDisk(const QString& folder, std::int64_t freeBytes = 0);
    void freeDisk();

private:
    QTemporaryFile m_file;
    Conditions* m_conditions = nullptr;
    QByteArray m_sanitizerOptions;
};

} // namespace chargeonce::test
