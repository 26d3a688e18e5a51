#include "models/storage/sqlite_wal_files.h"

#include "models/core/failure.h"
#include "models/core/platform_files.h"

#include <QFileInfo>
#include <QUrl>

namespace chargeonce::storage {

QByteArray immutableUri(const QString& path) {
    return QUrl::fromLocalFile(path).toEncoded() + "?immutable=1";
}

WalFiles::WalFiles(const QString& databasePath) : m_path(QFileInfo(databasePath).canonicalFilePath()) {
    sqlite3* database = nullptr;
    const int status =
        sqlite3_open_v2(immutableUri(m_path), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    m_database.reset(database);
    if (status != SQLITE_OK) {
        throw Failure(FailureKind::Invalid,
                      fill("Cannot open the SQLite file %1 (%2).", databasePath, sqlite3_errstr(status)));
    }
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&m_file));
}

bool WalFiles::tryPin() {
    return m_file->pMethods->xLock(m_file, SQLITE_LOCK_SHARED) == SQLITE_OK;
}

void WalFiles::unpin() {
    m_file->pMethods->xUnlock(m_file, SQLITE_LOCK_NONE);
}

WalFiles::State WalFiles::state() const {
    constexpr int readVersionOffset = 19;
    constexpr char walVersion = 2;
    char version = 0;
    m_file->pMethods->xRead(m_file, &version, 1, readVersionOffset);
    if (version != walVersion) {
        return State::NotUsed;
    }
    // In the order that a writer makes them.
    const QFileInfo log(m_path + "-wal");
    if (!log.exists()) {
        return State::Absent;
    }
    if (QFileInfo::exists(m_path + "-shm")) {
        return State::Present;
    }
    return log.size() == 0 ? State::Absent : State::LogAlone;
}

bool WalFiles::create() const {
    return platform::createWritableLike(m_path + "-wal", m_path) &&
           platform::createWritableLike(m_path + "-shm", m_path);
}

} // namespace chargeonce::storage
