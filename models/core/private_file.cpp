#include "models/core/private_file.h"

#include "models/core/failure.h"

namespace chargeonce {

PrivateFile::PrivateFile(const QString& path) : m_file(path) {
    if (!m_file.open(QSaveFile::WriteOnly) ||
        !m_file.setPermissions(QSaveFile::ReadOwner | QSaveFile::WriteOwner)) {
        failToWrite(path, m_file.errorString());
    }
}

void PrivateFile::write(QByteArrayView bytes) {
    if (m_file.write(bytes.data(), bytes.size()) != bytes.size()) {
        failToWrite(m_file.fileName(), m_file.errorString());
    }
}

void PrivateFile::commit() {
    // QSaveFile::commit would not notice that the last of the buffer found no room.
    if (!m_file.flush() || !m_file.commit()) {
        failToWrite(m_file.fileName(), m_file.errorString());
    }
}

void failToWrite(const QString& path, const QString& cause) {
    throw Failure(FailureKind::Invalid,
                  fill("Cannot write %1: %2. Check the folder's permissions and space.", path, cause));
}

} // namespace chargeonce
