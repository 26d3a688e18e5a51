#include "models/storage/postgres_link.h"

#include <QScopeGuard>

namespace chargeonce::storage {
namespace {

using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr Oid inferredType = 0;
constexpr Oid booleanType = 16;
constexpr Oid byteaType = 17;
constexpr Oid bigintType = 20;
constexpr Oid bigintArrayType = 1016;

class PostgresRow final : public Row {
public:
    explicit PostgresRow(const PGresult* reply) : m_reply(reply) {}

    int size() const override { return PQnfields(m_reply); }
    bool isNull(int column) const override { return PQgetisnull(m_reply, 0, column) != 0; }
    std::string_view view(int column) const override {
        return {PQgetvalue(m_reply, 0, column), static_cast<std::size_t>(PQgetlength(m_reply, 0, column))};
    }
    std::int64_t integer(int column) const override {
        return PQftype(m_reply, column) == booleanType ? static_cast<int>(view(column) == "t")
                                                       : Row::integer(column);
    }
    QByteArray blob(int column) const override {
        if (PQftype(m_reply, column) != byteaType) {
            return Row::blob(column);
        }
        std::size_t size = 0;
        const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
            PQunescapeBytea(reinterpret_cast<const unsigned char*>(view(column).data()), &size), &PQfreemem);
        if (!bytes) {
            throw std::bad_alloc();
        }
        return QByteArrayView(bytes.get(), static_cast<qsizetype>(size)).toByteArray();
    }

private:
    const PGresult* m_reply;
};

/// PostgreSQL's text cannot hold U+0000, and libpq would cut the text short there.
QByteArray storable(QString text) {
    return text.replace(QChar::Null, QChar::ReplacementCharacter).toUtf8();
}

/// Text goes untyped, so that the server reads it as the UUID, enum or timestamp that its place calls for.
struct Parameters {
    std::vector<QByteArray> storage;
    std::vector<Oid> types;
    std::vector<const char*> data;
    std::vector<int> lengths;
    std::vector<int> formats;

    explicit Parameters(const Values& values) {
        for (const Value& value : values) {
            std::visit([this](const auto& content) { add(content); }, value.content());
        }
    }

    void append(Oid type, QByteArray bytes) {
        storage.push_back(std::move(bytes));
        types.push_back(type);
        data.push_back(storage.back().constData());
        lengths.push_back(static_cast<int>(storage.back().size()));
        formats.push_back(type == byteaType ? 1 : 0);
    }
    void add(std::monostate /*null*/) {
        append(inferredType, {});
        data.back() = nullptr;
    }
    void add(std::int64_t number) { append(bigintType, QByteArray::number(number)); }
    void add(const QString& text) { append(inferredType, storable(text)); }
    void add(const QByteArray& blob) { append(byteaType, blob); }
    void add(const Value::Integers& list) {
        append(bigintArrayType, '{' + toTexts(list).join(',').toUtf8() + '}');
    }
    void add(const QStringList& list) {
        QByteArrayList items;
        for (const QString& item : list) {
            items.append('"' + storable(item).replace('\\', "\\\\").replace('"', "\\\"") + '"');
        }
        append(inferredType, '{' + items.join(',') + '}');
    }
};

/// Leaves nothing behind on the server between transactions, neither a setting nor a named statement, so
/// that it works behind a pooler that gives each transaction to another server connection.
class PostgresConnection final : public Connection {
public:
    PostgresConnection(const DatabaseUrl& url, const ConnectionOptions& options)
        : Connection(url, options), m_localSettings(localSettings()) {}

private:
    bool isOpen() const override { return m_link != nullptr; }
    void open() override { m_link = connectToPostgres(url(), options().password, cancellation()); }
    void close() override { m_link.reset(); }
    std::int64_t run(const QString& sql, const Values& values, const RowHandler& onRow) override;
    QString beginStatement() const override { return QStringLiteral("BEGIN ISOLATION LEVEL READ COMMITTED"); }

    QString localSettings() const;
    void send(const QString& sql, const Values& values);
    Result<std::int64_t> receive(const RowHandler& onRow);
    Reply nextReply();
    void awaitServer(platform::Readiness wanted);
    Failure failureFrom(const PGresult* reply) const;

    PostgresLink m_link{nullptr, &PQfinish};
    QString m_localSettings;
};

QString PostgresConnection::localSettings() const {
    // The idle limit frees the shop's rows if this machine goes to sleep while it holds their locks.
    // At the default page cost, meant for spinning disks, a few hundred keys are found by reading a table
    // whole.
    return fill("SELECT set_config('lock_timeout', '%1', true), set_config('DateStyle', 'ISO', true), "
                "set_config('bytea_output', 'hex', true), set_config('extra_float_digits', '1', true), "
                "set_config('random_page_cost', '1.1', true), set_config('%2', '%3', true)",
                std::max<std::int64_t>(options().lockTimeout / 1ms, 1),
                options().access == Access::ReadOnly ? "transaction_read_only"
                                                     : "idle_in_transaction_session_timeout",
                options().access == Access::ReadOnly ? "on" : "2min");
}

std::int64_t PostgresConnection::run(const QString& sql, const Values& values, const RowHandler& onRow) {
    auto closeUnlessAnswered = qScopeGuard([this] { close(); });
    // Statements before one sync share a transaction, so the settings cost no round trip.
    const bool begins = sql == beginStatement();
    const bool hasOpening = begins || !inTransaction();
    if (hasOpening) {
        send(begins ? sql : m_localSettings, {});
    }
    send(begins ? m_localSettings : sql, values);
    if (PQpipelineSync(m_link.get()) == 0) {
        throw ConnectionLost(url());
    }
    while (PQflush(m_link.get()) == 1) {
        awaitServer({.toRead = true, .toWrite = true});
    }
    const Result<std::int64_t> opened = hasOpening ? receive({}) : 0;
    const Result<std::int64_t> changed = receive(onRow);
    if (PQresultStatus(nextReply().get()) != PGRES_PIPELINE_SYNC) {
        throw ConnectionLost(url());
    }
    closeUnlessAnswered.dismiss();
    if (!opened || !changed) {
        throw Failure(opened ? changed.error() : opened.error());
    }
    return *changed;
}

void PostgresConnection::send(const QString& sql, const Values& values) {
    QString text = withPlaceholders(sql, values, [](const Value& value, int number) {
        return value.isList() ? "= ANY($" + toText(number) + ')' : '$' + toText(number);
    });
    text.replace("NOT = ANY($", "<> ALL($");
    const Parameters parameters(values);
    if (PQsendQueryParams(m_link.get(), text.toUtf8().constData(), static_cast<int>(values.size()),
                          parameters.types.data(), parameters.data.data(), parameters.lengths.data(),
                          parameters.formats.data(), 0) == 0) {
        throw ConnectionLost(url());
    }
}

/// Reads one statement's replies. It throws only when the link cannot be used again.
Result<std::int64_t> PostgresConnection::receive(const RowHandler& onRow) {
    PQsetSingleRowMode(m_link.get());
    Result<std::int64_t> changed = 0;
    while (const Reply reply = nextReply()) {
        const ExecStatusType status = PQresultStatus(reply.get());
        if (status == PGRES_SINGLE_TUPLE) {
            if (onRow) {
                onRow(PostgresRow(reply.get()));
            }
        } else if (status == PGRES_COMMAND_OK || (status == PGRES_TUPLES_OK && PQntuples(reply.get()) == 0)) {
            changed = QByteArray(PQcmdTuples(reply.get())).toLongLong();
        } else if (status != PGRES_PIPELINE_ABORTED) {
            const QByteArray severity = PQresultErrorField(reply.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
            if (severity != "ERROR") {
                throw ConnectionLost(url());
            }
            changed = tl::unexpected(failureFrom(reply.get()));
        }
    }
    return changed;
}

Reply PostgresConnection::nextReply() {
    while (PQisBusy(m_link.get()) != 0) {
        awaitServer({.toRead = true});
    }
    return {PQgetResult(m_link.get()), &PQclear};
}

void PostgresConnection::awaitServer(platform::Readiness wanted) {
    if (auto failure = awaitSocket(url(), PQsocket(m_link.get()), wanted, options().silenceLimit,
                                   cancellation(), *options().cancellation)) {
        stopStatement(m_link.get());
        throw Failure(*failure);
    }
    if (PQconsumeInput(m_link.get()) == 0) {
        throw ConnectionLost(url());
    }
}

Failure PostgresConnection::failureFrom(const PGresult* reply) const {
    const QString code = toText(PQresultErrorField(reply, PG_DIAG_SQLSTATE));
    const QString detail = toText(PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY));
    const QString errorClass = code.left(2);
    if (code == "55P03" || code == "40P01" || code == "40001") { // Lock timeout, deadlock, serialization.
        return lockTimedOut(url());
    }
    if (code == "42501" || code == "25006") { // No grant; a read-only transaction or replica.
        return noPrivilege(url(), detail, inTransaction());
    }
    // A constraint; a trigger that fails, or that outlasts the server's statement_timeout.
    if (errorClass == "23" || errorClass == "P0" || (code == "57014" && inTransaction())) {
        return changeRejected(url(), detail);
    }
    if (QStringList{"08", "53", "57", "58", "XX"}.contains(errorClass)) {
        return databaseInTrouble(url(), detail);
    }
    return statementRejected(url(), detail);
}

} // namespace

std::unique_ptr<Connection> makePostgresConnection(const DatabaseUrl& url, const ConnectionOptions& options) {
    return std::make_unique<PostgresConnection>(url, options);
}

} // namespace chargeonce::storage
