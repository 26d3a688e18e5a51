#pragma once

#include <QString>

#include <sqlite3.h>

#include <memory>

namespace chargeonce::storage {

/// The name under which SQLite reads a file as it is, taking no lock and making no file beside it.
QByteArray immutableUri(const QString& path);

/// The -wal and -shm files of a database that belongs to another user. SQLite makes them for whoever opens
/// the database first, and if that is us, the shop cannot write until they are deleted.
class WalFiles {
public:
    enum class State {
        NotUsed,  ///< The database has a rollback journal.
        Present,  ///< They can be used.
        Absent,   ///< Nobody has the database open, and its own file holds every commit.
        LogAlone, ///< There are commits in the -wal file, and there is no -shm file.
    };

    explicit WalFiles(const QString& databasePath);

    /// Takes a reader's lock, under which nobody deletes the files. So if they are `Absent` after a read,
    /// nobody wrote during it. False if a writer holds the database.
    bool tryPin();
    void unpin();
    /// Only while they are pinned.
    State state() const;
    /// False if the shop could not write files that we made.
    bool create() const;

private:
    QString m_path;
    std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> m_database{nullptr, &sqlite3_close_v2};
    /// Opened through SQLite, because closing any other handle would drop every lock of this process.
    sqlite3_file* m_file = nullptr;
};

} // namespace chargeonce::storage
