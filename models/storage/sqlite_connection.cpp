#include "models/core/platform.h"
#include "models/core/platform_files.h"
#include "models/storage/drivers.h"
#include "models/storage/sqlite_wal_files.h"
#include "models/storage/stored_rows.h"

#include <QCache>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QScopeGuard>

#include <sqlite3.h>

#include <mutex>
#include <thread>

namespace chargeonce::storage {
namespace {

class SqliteRow final : public Row {
public:
    explicit SqliteRow(sqlite3_stmt* statement) : m_statement(statement) {}

    int size() const override { return sqlite3_column_count(m_statement); }
    bool isNull(int column) const override { return sqlite3_column_type(m_statement, column) == SQLITE_NULL; }
    std::string_view view(int column) const override {
        const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(m_statement, column));
        return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(m_statement, column))};
    }
    std::int64_t integer(int column) const override {
        return sqlite3_column_type(m_statement, column) == SQLITE_INTEGER
                   ? sqlite3_column_int64(m_statement, column)
                   : Row::integer(column);
    }

private:
    sqlite3_stmt* m_statement;
};

class CacheDiscarded : public Failure {
public:
    using Failure::Failure;
};

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

int bindValue(sqlite3_stmt* statement, int number, const Value& value) {
    const auto bindUtf8 = [&](const QByteArray& text) {
        return sqlite3_bind_text64(statement, number, text.constData(), text.size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    };
    const auto bindList = [&](const auto& items) {
        QJsonArray list;
        for (const auto& item : items) {
            list.append(QJsonValue::fromVariant(QVariant::fromValue(item)));
        }
        return bindUtf8(QJsonDocument(list).toJson(QJsonDocument::Compact));
    };
    return std::visit(
        Overloaded{
            [&](std::monostate) { return sqlite3_bind_null(statement, number); },
            [&](std::int64_t integer) { return sqlite3_bind_int64(statement, number, integer); },
            [&](const QString& text) { return bindUtf8(text.toUtf8()); },
            [&](const QByteArray& blob) {
                return sqlite3_bind_blob64(statement, number, blob.constData(), blob.size(), SQLITE_STATIC);
            },
            [&](const Value::Integers& list) { return bindList(QList<qint64>(list.begin(), list.end())); },
            [&](const QStringList& list) { return bindList(list); }},
        value.content());
}

class SqliteConnection final : public Connection {
public:
    SqliteConnection(const DatabaseUrl& url, const ConnectionOptions& options) : Connection(url, options) {}
    ~SqliteConnection() override { close(); }
    Q_DISABLE_COPY_MOVE(SqliteConnection)

private:
    bool isOpen() const override;
    void open() override;
    void close() override;
    std::int64_t run(const QString& sql, const Values& values, const RowHandler& onRow) override;
    QString beginStatement() const override { return "BEGIN IMMEDIATE"; }

    void createOwnFile() const;
    void openFile();
    void configure();
    void applySettings();
    bool readsWithoutWalFiles(const QString& sql, const Values& values, const RowHandler& onRow);
    std::optional<StoredRows> readFileAsItIs(const QString& sql, const Values& values);
    void joinWalFiles();
    std::int64_t step(const QString& sql, const Values& values, const RowHandler& onRow);
    sqlite3_stmt* prepared(const QString& sql, const Values& values);
    bool waitForLock(int attempts);
    [[noreturn]] void fail() const;
    [[noreturn]] void failAsDamaged(const QString& detail) const;
    /// Stands beside a file of ours that has had content, because SQLite takes an empty file for a new one.
    QString witnessPath() const { return url().database + "-used"; }

    sqlite3* m_database = nullptr;
    QCache<QString, Statement> m_statements{200};
    Deadline m_lockDeadline;
    bool m_isImmutable = false;
    bool m_hasSettings = false;
    /// Set for another user's database, until this connection is using those files.
    std::optional<WalFiles> m_walFiles;
};

bool SqliteConnection::isOpen() const {
    // A file that was replaced, as by a restore, would otherwise be read in its old state for ever.
    int hasMoved = 0;
    if (m_database != nullptr) {
        sqlite3_file_control(m_database, "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved);
    }
    return m_database != nullptr && hasMoved == 0;
}

void SqliteConnection::createOwnFile() const {
    // Closing any handle to a file drops the locks that the process's other threads hold on it.
    static std::mutex creation;
    const std::scoped_lock lock(creation);
    const QString& path = url().database;
    if (!QFile::exists(path)) {
        QFile::remove(witnessPath());
    }
    createPrivateFile(path);
    // Another process may fill a new file, and leave the witness, between the first two looks.
    if (QFileInfo(path).size() == 0 && QFile::exists(witnessPath()) && QFileInfo(path).size() == 0) {
        failAsDamaged("it has been emptied");
    }
}

void SqliteConnection::open() {
    try {
        openFile();
    } catch (const CacheDiscarded&) {
        openFile();
    }
}

void SqliteConnection::openFile() {
    close();
    const QString& path = url().database;
    if (options().access == Access::Own) {
        createOwnFile();
    } else if (!QFileInfo(path).isFile()) {
        throw Failure(FailureKind::Invalid,
                      fill("There is no SQLite file at %1. Check the path in the URL.", path));
    }
    auto closeOnFailure = qScopeGuard([this] { close(); });
    const int mode = options().access == Access::ReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (sqlite3_open_v2(m_isImmutable ? immutableUri(path) : path.toUtf8(), &m_database,
                        mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, nullptr) != SQLITE_OK) {
        fail();
    }
    configure();
    if (options().access == Access::Own || m_isImmutable || platform::runsAsOwnerOf(path)) {
        applySettings();
    } else {
        m_walFiles.emplace(path);
    }
    if (options().access == Access::Own && !options().isCache) {
        createPrivateFile(witnessPath());
    }
    closeOnFailure.dismiss();
}

void SqliteConnection::configure() {
    constexpr int stepsBetweenStopChecks = 20'000;
    sqlite3_busy_handler(
        m_database,
        [](void* self, int attempts) {
            return static_cast<SqliteConnection*>(self)->waitForLock(attempts) ? 1 : 0;
        },
        this);
    sqlite3_progress_handler(
        m_database, stepsBetweenStopChecks,
        [](void* self) { return static_cast<SqliteConnection*>(self)->cancellation().isRequested() ? 1 : 0; },
        this);

    // Two processes that switch a new file to WAL at once are told "busy" without the handler being asked.
    const Deadline deadline = deadlineAfter(options().lockTimeout);
    while (options().access == Access::Own) {
        const auto switched = attempt([this] { step("PRAGMA journal_mode = WAL", {}, {}); });
        if (switched) {
            break;
        }
        if (switched.error().kind() != FailureKind::Busy || std::chrono::steady_clock::now() >= deadline) {
            throw switched.error();
        }
        cancellation().sleep(5ms);
    }
}

/// It reads the file, as a statement does.
void SqliteConnection::applySettings() {
    if (!m_hasSettings) {
        for (const char* setting : {"synchronous = FULL", "foreign_keys = ON", "cache_size = -32768"}) {
            step(fill("PRAGMA %1", setting), {}, {});
        }
        m_hasSettings = true;
    }
}

void SqliteConnection::close() {
    m_walFiles.reset();
    m_hasSettings = false;
    m_statements.clear();
    sqlite3_close_v2(std::exchange(m_database, nullptr));
}

bool SqliteConnection::waitForLock(int attempts) {
    if (attempts == 0) {
        m_lockDeadline = deadlineAfter(options().lockTimeout);
    }
    // The pause stays short, so that a writer that takes the lock again and again starves nobody.
    std::this_thread::sleep_for(std::min(attempts + 1, 4) * 1ms);
    return !options().cancellation->isRequested() && std::chrono::steady_clock::now() < m_lockDeadline;
}

sqlite3_stmt* SqliteConnection::prepared(const QString& sql, const Values& values) {
    if (const Statement* known = m_statements.object(sql)) {
        if (std::cmp_equal(sqlite3_bind_parameter_count(known->get()), values.size())) {
            return known->get();
        }
    }
    // With the plus, a list's items are compared as the column's type, as a single parameter is.
    const QByteArray text = withPlaceholders(sql, values, [](const Value& value, int /*number*/) {
                                return QString(value.isList() ? "IN (SELECT +value FROM json_each(?))" : "?");
                            }).toUtf8();
    sqlite3_stmt* statement = nullptr;
    const char* rest = nullptr;
    if (sqlite3_prepare_v3(m_database, text.constData(), -1, SQLITE_PREPARE_PERSISTENT, &statement, &rest) !=
        SQLITE_OK) {
        fail();
    }
    auto owned = std::make_unique<Statement>(statement, &sqlite3_finalize);
    if (statement == nullptr || !QByteArray(rest).trimmed().isEmpty()) {
        throw std::logic_error("Exactly one statement is run at a time: " + sql.toStdString());
    }
    m_statements.insert(sql, owned.release());
    return statement;
}

std::int64_t SqliteConnection::run(const QString& sql, const Values& values, const RowHandler& onRow) {
    if (m_walFiles && sqlite3_get_autocommit(m_database) != 0 && readsWithoutWalFiles(sql, values, onRow)) {
        return 0;
    }
    applySettings();
    return step(sql, values, onRow);
}

/// True if it has run the statement. Otherwise SQLite can run it, and will make no file that locks the shop
/// out.
bool SqliteConnection::readsWithoutWalFiles(const QString& sql, const Values& values,
                                            const RowHandler& onRow) {
    using enum WalFiles::State;
    for (int attempts = 0; !m_walFiles->tryPin(); ++attempts) {
        if (!waitForLock(attempts)) {
            cancellation().check();
            throw lockTimedOut(url());
        }
    }
    auto unpin = qScopeGuard([this] { m_walFiles->unpin(); });
    if (m_walFiles->state() == NotUsed) {
        return false;
    }
    if (const auto rows = readFileAsItIs(sql, values)) {
        unpin.dismiss();
        m_walFiles->unpin();
        rows->forEach(onRow);
        return true;
    }
    joinWalFiles();
    // From here SQLite holds a reader's lock itself.
    unpin.dismiss();
    m_walFiles.reset();
    return false;
}

/// Empty if the statement is a change, or the shop had the database open before the read ended.
std::optional<StoredRows> SqliteConnection::readFileAsItIs(const QString& sql, const Values& values) {
    if (m_walFiles->state() != WalFiles::State::Absent) {
        return std::nullopt;
    }
    SqliteConnection reader(url(), {.cancellation = &cancellation()});
    reader.m_isImmutable = true;
    StoredRows rows;
    const Result<bool> isRead = attempt([&] {
        reader.open();
        if (sqlite3_stmt_readonly(reader.prepared(sql, values)) == 0) {
            return false;
        }
        reader.step(sql, values, [&](const Row& row) { rows.add(row); });
        return true;
    });
    if (m_walFiles->state() != WalFiles::State::Absent) {
        return std::nullopt;
    }
    if (!isRead) {
        throw Failure(isRead.error());
    }
    return *isRead ? std::optional(std::move(rows)) : std::nullopt;
}

void SqliteConnection::joinWalFiles() {
    if (m_walFiles->state() != WalFiles::State::Present && !m_walFiles->create()) {
        throw Failure(
            FailureKind::Invalid,
            fill("This needs new -wal or -shm files beside %1, and the shop could not write files of this "
                 "user. Run ChargeOnce as the owner of the database.",
                 url().database));
    }
    applySettings();
    step("PRAGMA schema_version", {}, {});
}

std::int64_t SqliteConnection::step(const QString& sql, const Values& values, const RowHandler& onRow) {
    sqlite3_stmt* statement = prepared(sql, values);
    const auto reset = qScopeGuard([statement] { sqlite3_reset(statement); });
    int number = 0;
    for (const Value& value : values) {
        if (bindValue(statement, ++number, value) != SQLITE_OK) {
            fail();
        }
    }
    const std::int64_t changesBefore = sqlite3_total_changes64(m_database);
    const SqliteRow row(statement);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (onRow) {
            onRow(row);
        }
    }
    if (status != SQLITE_DONE) {
        fail();
    }
    return sqlite3_total_changes64(m_database) == changesBefore ? 0 : sqlite3_changes64(m_database);
}

void SqliteConnection::failAsDamaged(const QString& detail) const {
    const QString& path = url().database;
    if (!options().isCache) {
        throw Failure(
            FailureKind::Invalid,
            fill("%1 is not a SQLite database, or is damaged (%2). Check the path, or restore the file "
                 "from a backup.%3",
                 path, detail,
                 options().access == Access::Own ? " To start without its history, move it away." : ""));
    }
    // If another connection has already discarded it, the path names a sound file.
    if (isOpen()) {
        for (const char* suffix : {"-wal", "-shm", ""}) {
            QFile::remove(path + suffix);
        }
    }
    throw CacheDiscarded(
        FailureKind::Unreachable,
        fill("The cache file %1 was damaged (%2), and has been discarded. Nothing is lost: try "
             "again, and it is built afresh.",
             path, detail));
}

void SqliteConnection::fail() const {
    cancellation().check();
    const QString detail = toText(sqlite3_errmsg(m_database));
    switch (sqlite3_errcode(m_database)) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        throw lockTimedOut(url());
    case SQLITE_CONSTRAINT:
        throw changeRejected(url(), detail);
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        failAsDamaged(detail);
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
    case SQLITE_READONLY:
        throw Failure(
            FailureKind::Invalid,
            fill("Cannot use the SQLite file %1 (%2). Check the permissions of the file and its folder.",
                 url().database, detail));
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
        throw databaseInTrouble(url(), detail);
    default:
        throw statementRejected(url(), detail);
    }
}

} // namespace

std::unique_ptr<Connection> makeSqliteConnection(const DatabaseUrl& url, const ConnectionOptions& options) {
    return std::make_unique<SqliteConnection>(url, options);
}

} // namespace chargeonce::storage
