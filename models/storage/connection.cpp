#include "models/storage/connection.h"

#include "models/storage/drivers.h"

#include <QScopedValueRollback>

#include <span>

namespace chargeonce {

std::unique_ptr<Connection> makeConnection(const DatabaseUrl& url, const ConnectionOptions& options) {
    if (url.dialect == Dialect::Postgres) {
        return storage::makePostgresConnection(url, options);
    }
    return url.dialect == Dialect::MySql ? storage::makeMySqlConnection(url, options)
                                         : storage::makeSqliteConnection(url, options);
}

Connection::Connection(DatabaseUrl url, ConnectionOptions options)
    : m_url(std::move(url)), m_options(std::move(options)) {}

const Cancellation& Connection::cancellation() const {
    return m_isEndingTransaction ? Cancellation::never() : *m_options.cancellation;
}

QString Connection::quoted(const QString& identifier) const {
    // SQLite would read a double-quoted name that matches no column as a piece of text.
    const QChar quote = dialect() == Dialect::Postgres ? '"' : '`';
    return quote + QString(identifier).replace(quote, QString(2, quote)) + quote;
}

void Connection::query(const QString& sql, const Values& values, const RowHandler& onRow) {
    if (m_inTransaction) {
        runInTransaction(sql, values, onRow);
    } else {
        runReconnecting(sql, values, onRow);
    }
}

std::int64_t Connection::execute(const QString& sql, const Values& values, const RowHandler& onRow) {
    requireWriteAccess();
    ++m_changesSent;
    if (m_inTransaction) {
        return runInTransaction(sql, values, onRow);
    }
    if (dialect() == Dialect::Sqlite) {
        cancellation().check();
        if (!isOpen()) {
            open();
        }
        return run(sql, values, onRow);
    }
    // BEGIN finds a dropped connection while it is still safe to reconnect, and only a lost COMMIT
    // leaves the outcome in doubt.
    Transaction transaction(*this);
    const std::int64_t changed = runInTransaction(sql, values, onRow);
    transaction.commit();
    return changed;
}

void Connection::insertRows(const QString& head, const std::vector<Values>& rows, const QString& tail,
                            const RowHandler& onRow) {
    if (rows.empty()) {
        return;
    }
    // SQLite reuses one prepared statement; a server is better sent many rows per round trip.
    constexpr std::size_t mostParameters = 10'000;
    const std::size_t width = rows.front().size();
    const std::size_t batchSize = dialect() == Dialect::Sqlite ? 1 : mostParameters / width;
    const QString tuple = '(' + QStringList(static_cast<qsizetype>(width), "?").join(',') + ')';
    const auto statementFor = [&](std::size_t count) {
        return head + " VALUES " + QStringList(static_cast<qsizetype>(count), tuple).join(',') + ' ' + tail;
    };
    const QString fullBatch = statementFor(std::min(batchSize, rows.size()));

    Transaction transaction(*this);
    Values values;
    for (std::size_t first = 0; first < rows.size(); first += batchSize) {
        const std::size_t count = std::min(batchSize, rows.size() - first);
        values.clear();
        for (const Values& row : std::span(rows).subspan(first, count)) {
            values.insert(values.end(), row.begin(), row.end());
        }
        execute(count == batchSize ? fullBatch : statementFor(count), values, onRow);
    }
    transaction.commit();
}

std::optional<std::int64_t> Connection::integer(const QString& sql, const Values& values) {
    const auto cells = rows(sql, values, [](const Row& row) { return row.optionalInteger(0); });
    return cells.empty() ? std::nullopt : cells.front();
}

std::optional<QString> Connection::text(const QString& sql, const Values& values) {
    const auto cells = rows(sql, values, [](const Row& row) {
        return row.isNull(0) ? std::nullopt : std::optional(row.text(0));
    });
    return cells.empty() ? std::nullopt : cells.front();
}

void Connection::Listing::where(const QString& condition, const Values& itsValues) {
    conditions.append('(' + condition + ')');
    values.insert(values.end(), itsValues.begin(), itsValues.end());
}

std::optional<PageCursor> Connection::queryPage(Listing listing, const PageRequest& request,
                                                const RowHandler& onRow) {
    const bool isAscending = request.sorting.isAscending;
    if (request.after) {
        // SQLite starts at the first bound that it is given. From a period's, each page would pass all before
        // it.
        listing.conditions.prepend(
            fill("(%1, %2) %3 (?, ?)", listing.sortKey, listing.tieBreak, isAscending ? ">" : "<"));
        listing.values.insert(listing.values.begin(), {request.after->sortKey, request.after->tieBreak});
    }
    // One row more than the page holds tells whether there is another page.
    listing.values.emplace_back(std::int64_t{request.limit} + 1);
    const QString filter = listing.conditions.isEmpty() ? "" : " WHERE " + listing.conditions.join(" AND ");
    // The aliases keep ORDER BY unambiguous when `columns` has the same columns.
    const QString sql = fill("SELECT %1, %2 AS page_sort_key, %3 AS page_tie_break FROM %4%5 "
                             "ORDER BY page_sort_key %6, page_tie_break %6 LIMIT ?",
                             listing.columns, listing.sortKey, listing.tieBreak, listing.table, filter,
                             isAscending ? "ASC" : "DESC");
    int count = 0;
    PageCursor last;
    query(sql, listing.values, [&](const Row& row) {
        if (++count <= request.limit) {
            last = {row.integer(row.size() - 2), row.integer(row.size() - 1)};
            onRow(row);
        }
    });
    return count > request.limit ? std::optional(last) : std::nullopt;
}

QString Connection::withPlaceholders(const QString& sql, const Values& values,
                                     const std::function<QString(const Value&, int number)>& write) {
    QString written;
    written.reserve(sql.size());
    QChar openQuote;
    std::size_t used = 0;
    for (const QChar character : sql) {
        if (character == openQuote) {
            openQuote = QChar();
        } else if (openQuote.isNull() && (character == '\'' || character == '"' || character == '`')) {
            openQuote = character;
        }
        if (character != '?' || !openQuote.isNull()) {
            written += character;
            continue;
        }
        if (used == values.size() || (values[used].isList() && !written.endsWith("IN "))) {
            throw std::logic_error("A statement's parameters do not fit its values: " + sql.toStdString());
        }
        const Value& value = values[used++];
        written.chop(value.isList() ? 3 : 0);
        written += write(value, static_cast<int>(used));
    }
    if (used != values.size()) {
        throw std::logic_error("A statement has more values than parameters: " + sql.toStdString());
    }
    return written;
}

void Connection::requireWriteAccess() const {
    if (m_options.access == Access::ReadOnly) {
        throw Failure(FailureKind::Refused, "The shop is connected read-only. To allow changes, set "
                                            "writable = true under [shop] in the profile.");
    }
}

void Connection::runReconnecting(const QString& sql, const Values& values, const RowHandler& onRow) {
    cancellation().check();
    if (isOpen()) {
        bool hasDelivered = false;
        try {
            run(sql, values, [&](const Row& row) {
                hasDelivered = true;
                if (onRow) {
                    onRow(row);
                }
            });
            return;
        } catch (const storage::ConnectionLost&) {
            if (hasDelivered) {
                throw;
            }
        }
    }
    open();
    run(sql, values, onRow);
}

std::int64_t Connection::runInTransaction(const QString& sql, const Values& values, const RowHandler& onRow) {
    // After some errors MySQL and SQLite have already rolled back, and would commit what follows by itself.
    if (std::exchange(m_isTransactionSpoiled, true)) {
        throw Failure(FailureKind::Refused,
                      "An earlier step of this change failed, so none of it was kept. Try again.");
    }
    cancellation().check();
    const std::int64_t changed = run(sql, values, onRow);
    m_isTransactionSpoiled = false;
    return changed;
}

void Connection::begin() {
    requireWriteAccess();
    cancellation().check();
    const auto start = [this] {
        m_inTransaction = true;
        m_isTransactionSpoiled = false;
        try {
            run(beginStatement(), {}, {});
        } catch (...) {
            abandonTransaction();
            throw;
        }
    };
    if (isOpen()) {
        try {
            start();
            return;
        } catch (const storage::ConnectionLost&) {
            close();
        }
    }
    open();
    start();
}

void Connection::end(const QString& statement) {
    const QScopedValueRollback ending(m_isEndingTransaction, true);
    runInTransaction(statement, {}, {});
    m_inTransaction = false;
}

void Connection::abandonTransaction() {
    m_isTransactionSpoiled = false;
    if (!isOpen() || !attempt([this] { end("ROLLBACK"); })) {
        close();
    }
    m_inTransaction = false;
}

Transaction::Transaction(Connection& connection)
    : m_connection(connection), m_isOutermost(!connection.m_inTransaction),
      m_changesBefore(connection.m_changesSent) {
    if (m_isOutermost) {
        connection.begin();
    }
}

Transaction::~Transaction() {
    if (m_isCommitted) {
        return;
    }
    if (m_isOutermost) {
        m_connection.abandonTransaction();
    } else if (m_connection.m_changesSent != m_changesBefore) {
        m_connection.m_isTransactionSpoiled = true;
    }
}

void Transaction::commit() {
    try {
        if (m_isOutermost) {
            m_connection.end("COMMIT");
        }
        m_isCommitted = true;
    } catch (const Failure& failure) {
        if (failure.kind() != FailureKind::Unreachable) {
            throw;
        }
        throw Failure(FailureKind::OutcomeUnknown,
                      fill("%1 did not confirm a change, so it may or may not have been saved. Look it up "
                           "before repeating it. %2",
                           m_connection.dialect(), failure.message()));
    }
}

} // namespace chargeonce
