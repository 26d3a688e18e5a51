#pragma once

#include "models/core/cancellation.h"
#include "models/core/failure.h"
#include "models/core/page.h"
#include "models/storage/database_url.h"
#include "models/storage/value.h"

#include <memory>

namespace chargeonce {

using RowHandler = std::function<void(const Row&)>;

enum class Access {
    ReadOnly,
    ReadWrite,
    Own, ///< A SQLite file of ours: created if absent, private, in WAL mode.
};

struct ConnectionOptions {
    Secret password;
    Access access = Access::ReadOnly;
    const Cancellation* cancellation = &Cancellation::never();
    Duration lockTimeout = 5s;    ///< Waiting longer for a lock throws a `Busy` failure.
    Duration silenceLimit = 2min; ///< A server that says nothing for longer is `Unreachable`.
    bool isCache = false;         ///< An `Own` file that is thrown away if it is damaged.
};

/// A blocking connection for one thread at a time. It connects on first use, and again after a drop.
/// Statements mark parameters with `?`, and lists with `IN ?`. A row handler must not use the connection.
class Connection {
public:
    virtual ~Connection() = default;
    Q_DISABLE_COPY_MOVE(Connection)

    const DatabaseUrl& url() const { return m_url; }
    Dialect dialect() const { return m_url.dialect; }
    QString quoted(const QString& identifier) const;

    /// Streams a read. If the connection had dropped, the read is sent again.
    void query(const QString& sql, const Values& values, const RowHandler& onRow);
    /// Sends a change at most once, and gives the number of rows it changed. `onRow` gets RETURNING rows.
    std::int64_t execute(const QString& sql, const Values& values = {}, const RowHandler& onRow = {});
    /// `head` is "INSERT INTO t (a, b)"; `tail` may be an ON CONFLICT or a RETURNING clause.
    void insertRows(const QString& head, const std::vector<Values>& rows, const QString& tail = {},
                    const RowHandler& onRow = {});

    template <class Read>
    auto rows(const QString& sql, const Values& values, const Read& read) {
        std::vector<std::invoke_result_t<Read, const Row&>> records;
        query(sql, values, [&](const Row& row) { records.push_back(read(row)); });
        return records;
    }
    /// The first cell of a read; empty if there is none, or it is NULL.
    std::optional<std::int64_t> integer(const QString& sql, const Values& values = {});
    std::optional<QString> text(const QString& sql, const Values& values = {});

    /// A list that is paged by two integer columns.
    struct Listing {
        QString columns;
        QString table;
        QString sortKey;
        QString tieBreak;
        QStringList conditions;
        Values values;

        void where(const QString& condition, const Values& itsValues = {});
    };
    template <class Read>
    auto page(const Listing& listing, const PageRequest& request, const Read& read) {
        Page<std::invoke_result_t<Read, const Row&>> found;
        found.next = queryPage(listing, request, [&](const Row& row) { found.rows.push_back(read(row)); });
        return found;
    }

protected:
    Connection(DatabaseUrl url, ConnectionOptions options);

    const ConnectionOptions& options() const { return m_options; }
    bool inTransaction() const { return m_inTransaction; }
    /// The options' cancellation, except while a transaction is being ended.
    const Cancellation& cancellation() const;

    virtual bool isOpen() const = 0;
    virtual void open() = 0;
    virtual void close() = 0;
    /// Closes the connection before it throws, if the connection can no longer be used.
    virtual std::int64_t run(const QString& sql, const Values& values, const RowHandler& onRow) = 0;
    /// Starts a transaction in which a lock is waited for no longer than the options allow.
    virtual QString beginStatement() const = 0;

    /// Replaces each `?` or `IN ?` outside quotes with what `write` gives for that parameter.
    static QString withPlaceholders(const QString& sql, const Values& values,
                                    const std::function<QString(const Value&, int number)>& write);

private:
    friend class Transaction;
    void begin();
    void end(const QString& statement);
    void abandonTransaction();
    std::int64_t runInTransaction(const QString& sql, const Values& values, const RowHandler& onRow);
    void runReconnecting(const QString& sql, const Values& values, const RowHandler& onRow);
    void requireWriteAccess() const;
    std::optional<PageCursor> queryPage(Listing listing, const PageRequest& request, const RowHandler& onRow);

    DatabaseUrl m_url;
    ConnectionOptions m_options;
    bool m_inTransaction = false;
    bool m_isTransactionSpoiled = false;
    bool m_isEndingTransaction = false;
    std::int64_t m_changesSent = 0;
};

std::unique_ptr<Connection> makeConnection(const DatabaseUrl& url, const ConnectionOptions& options);

/// A writing transaction, rolled back unless committed. One inside another joins the outer one.
/// Once a statement in it has failed, or an inner one has left changes uncommitted, it can only roll back.
class Transaction {
public:
    explicit Transaction(Connection& connection);
    ~Transaction();
    Q_DISABLE_COPY_MOVE(Transaction)

    /// Throws an `OutcomeUnknown` failure if the answer is lost.
    void commit();

private:
    Connection& m_connection;
    bool m_isOutermost;
    bool m_isCommitted = false;
    std::int64_t m_changesBefore;
};

} // namespace chargeonce
