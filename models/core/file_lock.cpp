#include "models/core/file_lock.h"

#include "models/core/failure.h"

#include <sys/file.h>

#include <cerrno>

namespace chargeonce {

FileLock::FileLock(const QString& path, const Cancellation& cancellation) : m_file(path) {
    if (!m_file.open(QFile::WriteOnly | QFile::Append, QFile::ReadOwner | QFile::WriteOwner)) {
        throw Failure(FailureKind::Unreachable, fill("%1 cannot be opened: %2.", path, m_file.errorString()));
    }
    while (flock(m_file.handle(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR) {
            throw Failure(FailureKind::Unreachable,
                          fill("%1 cannot be locked: %2.", path, qt_error_string(errno)));
        }
        cancellation.sleep(20ms);
    }
}

} // namespace chargeonce
