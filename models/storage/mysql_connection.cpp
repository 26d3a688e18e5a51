#include "models/core/platform_process.h"
#include "models/storage/drivers.h"

#include <QScopeGuard>

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <openssl/err.h>

#include <mutex>
#include <ranges>

namespace chargeonce::storage {
namespace {

// MySQL 8's own errors, which MariaDB's library does not name.
constexpr unsigned int mySqlStatementTimeout = 3024;
constexpr unsigned int mySqlSessionKilled = 3169;
constexpr unsigned int mySqlIdleTimeout = 4031;

/// The library would take an error that another connection left on this thread for a lost link.
void forgetTlsErrors() {
    ERR_clear_error();
}

using Link = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

/// False if it was refused. Even the library's non-blocking login blocks, in the name lookup and in TLS.
bool logInBlocking(MYSQL* link, const DatabaseUrl& url, const Secret& password) {
    const QByteArray host = url.host.toUtf8();
    const bool isSocket = host.startsWith('/');
    return mysql_real_connect(link, isSocket ? "localhost" : host.constData(), url.user.toUtf8().constData(),
                              password.reveal().constData(), url.database.toUtf8().constData(), url.port,
                              isSocket ? host.constData() : nullptr, CLIENT_FOUND_ROWS) != nullptr;
}

class MySqlRow final : public Row {
public:
    MySqlRow(MYSQL_RES* result, MYSQL_ROW cells)
        : m_result(result), m_cells(cells), m_lengths(mysql_fetch_lengths(result)),
          m_fields(mysql_fetch_fields(result)) {}

    int size() const override { return static_cast<int>(mysql_num_fields(m_result)); }
    bool isNull(int column) const override { return m_cells[column] == nullptr; }
    std::string_view view(int column) const override {
        const std::string_view cell(m_cells[column], isNull(column) ? 0 : m_lengths[column]);
        // BIT(1) arrives as a raw byte, where every other boolean is a digit.
        if (m_fields[column].type == MYSQL_TYPE_BIT && m_fields[column].length == 1 && cell.size() == 1) {
            return (cell.front() & 1) != 0 ? "1" : "0";
        }
        return cell;
    }

private:
    MYSQL_RES* m_result;
    MYSQL_ROW m_cells;
    const unsigned long* m_lengths;
    const MYSQL_FIELD* m_fields;
};

class MySqlConnection final : public Connection {
public:
    MySqlConnection(const DatabaseUrl& url, const ConnectionOptions& options) : Connection(url, options) {}
    ~MySqlConnection() override { close(); }
    Q_DISABLE_COPY_MOVE(MySqlConnection)

private:
    bool isOpen() const override { return m_link != nullptr; }
    void open() override;
    void close() override;
    std::int64_t run(const QString& sql, const Values& values, const RowHandler& onRow) override;
    QString beginStatement() const override { return "START TRANSACTION"; }

    void setLinkOptions();
    void logIn();
    void streamResult(const RowHandler& onRow);
    QString literal(const Value& value) const;
    template <class Resume>
    void complete(int awaited, const Resume& resume);
    Failure loginFailure() const;
    [[noreturn]] void fail();

    MYSQL* m_link = nullptr;
    MYSQL_RES* m_result = nullptr;
};

/// Drives one of the library's non-blocking calls to its end. `awaited` is what its first half returned.
template <class Resume>
void MySqlConnection::complete(int awaited, const Resume& resume) {
    while (awaited != 0) {
        const platform::Readiness wanted{.toRead = (awaited & MYSQL_WAIT_READ) != 0,
                                         .toWrite = (awaited & MYSQL_WAIT_WRITE) != 0};
        if (auto failure = awaitSocket(url(), mysql_get_socket(m_link), wanted, options().silenceLimit,
                                       cancellation(), *options().cancellation)) {
            // The call has to unwind before the link can be freed.
            do {
                platform::sever(mysql_get_socket(m_link));
            } while (resume(MYSQL_WAIT_TIMEOUT) != 0);
            close();
            throw Failure(*failure);
        }
        awaited = resume(awaited & (MYSQL_WAIT_READ | MYSQL_WAIT_WRITE));
    }
}

void MySqlConnection::open() {
    static std::once_flag once;
    std::call_once(once, [] {
        mysql_library_init(0, nullptr, nullptr);
        // The library's TLS writes raise it when the server has gone.
        platform::ignoreBrokenPipes();
    });
    m_link = mysql_init(nullptr);
    auto closeOnFailure = qScopeGuard([this] { close(); });
    setLinkOptions();
    logIn();
    const std::int64_t lockSeconds =
        std::max(std::chrono::ceil<std::chrono::seconds>(options().lockTimeout), 1s) / 1s;
    run("SET SESSION autocommit = 1, innodb_lock_wait_timeout = ?, lock_wait_timeout = ?",
        {lockSeconds, lockSeconds}, {});
    // Under the default level, a read after waiting for a lock would still see the rows as they were before.
    run(fill("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED%1",
             options().access == Access::ReadOnly ? ", READ ONLY" : ""),
        {}, {});
    closeOnFailure.dismiss();
}

void MySqlConnection::setLinkOptions() {
    const unsigned int off = 0;
    const unsigned int protocol = url().host.startsWith('/') ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    // This ends a login that we have stopped waiting for.
    const auto handshakeSeconds = static_cast<unsigned int>(connectTimeout(url()) / 1s) + 1;
    const std::size_t stackBytes = 512UL * 1024;
    mysql_options(m_link, MYSQL_OPT_NONBLOCK, &stackBytes);
    mysql_options(m_link, MYSQL_OPT_CONNECT_TIMEOUT, &handshakeSeconds);
    mysql_options(m_link, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(m_link, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_options(m_link, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (url().tlsMode() == TlsMode::Off) {
        return;
    }
    const my_bool on = 1;
    mysql_options(m_link, MYSQL_OPT_SSL_ENFORCE, &on);
    if (url().tlsMode() >= TlsMode::VerifiedAuthority) {
        // The library cannot check the authority without the host name.
        mysql_options(m_link, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &on);
        mysql_options(m_link, MYSQL_OPT_SSL_CA, authorityFile(url()).toUtf8().constData());
    }
    for (const auto& [name, option] :
         {std::pair("sslcert", MYSQL_OPT_SSL_CERT), {"sslkey", MYSQL_OPT_SSL_KEY}}) {
        if (!url().option(name).isEmpty()) {
            mysql_options(m_link, option, url().option(name).toUtf8().constData());
        }
    }
}

void MySqlConnection::logIn() {
    auto login = [link = Link(std::exchange(m_link, nullptr), &mysql_close), url = url(),
                  password = options().password]() mutable {
        const bool isAccepted = logInBlocking(link.get(), url, password);
        return std::pair(std::move(link), isAccepted);
    };
    auto ended = runAbandonably(std::move(login), deadlineAfter(connectTimeout(url())), cancellation());
    if (!ended) {
        throw silentServer(url(), connectTimeout(url()));
    }
    m_link = ended->first.release();
    if (!ended->second) {
        throw loginFailure();
    }
    if (url().tlsMode() >= TlsMode::Encrypted && mysql_get_ssl_cipher(m_link) == nullptr) {
        throw tlsNotOffered(url());
    }
    // Logging in leaves the socket blocking, and a blocked read could not be cancelled.
    platform::makeNonBlocking(mysql_get_socket(m_link));
}

void MySqlConnection::close() {
    if (m_result != nullptr) {
        // Freeing a result reads it to its end, unless there is nothing more to read from.
        platform::sever(mysql_get_socket(m_link));
        mysql_free_result(std::exchange(m_result, nullptr));
    }
    mysql_close(std::exchange(m_link, nullptr));
}

QString MySqlConnection::literal(const Value& value) const {
    const auto quotedText = [this](const QString& text) -> QString {
        const QByteArray plain = text.toUtf8();
        QByteArray escaped(plain.size() * 2 + 1, Qt::Uninitialized);
        const auto size = mysql_real_escape_string(m_link, escaped.data(), plain.constData(), plain.size());
        return '\'' + toText(std::string_view(escaped.constData(), size)) + '\'';
    };
    const auto list = [](const QStringList& items) -> QString {
        return "IN (" + (items.isEmpty() ? "SELECT NULL FROM DUAL WHERE FALSE" : items.join(',')) + ')';
    };
    return std::visit(Overloaded{[](std::monostate) { return QString("NULL"); },
                                 [](std::int64_t number) { return toText(number); }, quotedText,
                                 [](const QByteArray& blob) { return fill("X'%1'", QString(blob.toHex())); },
                                 [&](const Value::Integers& numbers) { return list(toTexts(numbers)); },
                                 [&](const QStringList& texts) {
                                     return list(toTexts(texts | std::views::transform(quotedText)));
                                 }},
                      value.content());
}

std::int64_t MySqlConnection::run(const QString& sql, const Values& values, const RowHandler& onRow) {
    const QByteArray text = withPlaceholders(sql, values, [this](const Value& value, int /*number*/) {
                                return literal(value);
                            }).toUtf8();
    int error = 0;
    forgetTlsErrors();
    complete(mysql_real_query_start(&error, m_link, text.constData(), text.size()),
             [&](int ready) { return mysql_real_query_cont(&error, m_link, ready); });
    if (error != 0) {
        fail();
    }
    if (mysql_field_count(m_link) == 0) {
        return static_cast<std::int64_t>(mysql_affected_rows(m_link));
    }
    std::int64_t count = 0;
    streamResult([&](const Row& row) {
        ++count;
        if (onRow) {
            onRow(row);
        }
    });
    return count;
}

void MySqlConnection::streamResult(const RowHandler& onRow) {
    auto closeUnlessRead = qScopeGuard([this] { close(); });
    m_result = mysql_use_result(m_link);
    while (m_result != nullptr) {
        cancellation().check();
        MYSQL_ROW cells = nullptr;
        forgetTlsErrors();
        complete(mysql_fetch_row_start(&cells, m_result),
                 [&](int ready) { return mysql_fetch_row_cont(&cells, m_result, ready); });
        if (cells == nullptr) {
            mysql_free_result(std::exchange(m_result, nullptr));
        } else {
            onRow(MySqlRow(m_result, cells));
        }
    }
    closeUnlessRead.dismiss();
    // An error in mid-stream looks like the last row.
    if (mysql_errno(m_link) != 0) {
        fail();
    }
}

Failure MySqlConnection::loginFailure() const {
    const QString detail = toText(mysql_error(m_link));
    switch (mysql_errno(m_link)) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
        return wrongPassword(url(), options().password);
    case ER_BAD_DB_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
        return unknownDatabase(url());
    case ER_HOST_NOT_PRIVILEGED:
    case ER_HOST_IS_BLOCKED:
        return loginRejected(url(), detail);
    case CR_SSL_CONNECTION_ERROR:
        return detail.contains("does not support") ? tlsNotOffered(url()) : badCertificate(url(), detail);
    default:
        return unreachableHost(url(), detail);
    }
}

void MySqlConnection::fail() {
    const unsigned int code = mysql_errno(m_link);
    const QString detail = toText(mysql_error(m_link));
    const QByteArray errorClass = QByteArray(mysql_sqlstate(m_link)).left(2);
    if (IS_MYSQL_ERROR(code) || IS_MARIADB_ERROR(code) || code == ER_CONNECTION_KILLED ||
        code == mySqlSessionKilled || code == mySqlIdleTimeout || errorClass == "08") {
        close();
        throw ConnectionLost(url());
    }
    switch (code) {
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
        throw lockTimedOut(url());
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_OPTION_PREVENTS_STATEMENT:
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION:
        throw noPrivilege(url(), detail, inTransaction());
    case ER_QUERY_INTERRUPTED:
    case ER_STATEMENT_TIMEOUT:
    case mySqlStatementTimeout:
    case ER_DISK_FULL:
    case ER_RECORD_FILE_FULL:
    case ER_OUT_OF_RESOURCES:
    case ER_ERROR_DURING_COMMIT:
        throw databaseInTrouble(url(), detail);
    default:
        throw errorClass == "23" || errorClass == "45" ? changeRejected(url(), detail)
                                                       : statementRejected(url(), detail);
    }
}

} // namespace

std::unique_ptr<Connection> makeMySqlConnection(const DatabaseUrl& url, const ConnectionOptions& options) {
    return std::make_unique<MySqlConnection>(url, options);
}

} // namespace chargeonce::storage
