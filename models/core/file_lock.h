#pragma once

#include "models/core/cancellation.h"

#include <QFile>

namespace chargeonce {

/// Waits for its turn among the threads and processes that name the same file. The system frees the lock when
/// its holder ends, so a file that a crash left behind holds nobody up.
class FileLock {
public:
    FileLock(const QString& path, const Cancellation& cancellation);

private:
    QFile m_file;
};

} // namespace chargeonce
