#include "tests/cli/cli_shop.h"

#include "models/core/platform.h"

namespace chargeonce::test {

QStringList CliResult::each(const char* list, const char* field) const {
    QStringList values;
    for (const QJsonValue item : (*this)[list].toArray()) {
        values.append(item[field].toString());
    }
    return values;
}

CliProcess::CliProcess(const QStringList& arguments, const Credentials& secrets) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("PAYSTACK_SECRET_KEY", secrets.paystackKey.reveal());
    variables.insert("CHARGEONCE_DB_PASSWORD", secrets.databasePassword.reveal());
    setProcessEnvironment(variables);
    start(CHARGEONCE_BIN_DIR "/chargeonce-cli", arguments);
}

CliResult CliProcess::finish(const QByteArray& input) {
    if (!input.isEmpty()) {
        write(input);
    }
    closeWriteChannel();
    waitForFinished(120'000);
    const bool hasExited = state() == NotRunning && exitStatus() == NormalExit && error() != FailedToStart;
    return {hasExited ? exitCode() : -1, readAllStandardOutput(), readAllStandardError()};
}

CliShop::CliShop(Dialect dialect) : database(dialect) {
    const bool isPostgres = dialect == Dialect::Postgres;
    const char* moment = isPostgres ? "TIMESTAMPTZ" : "DATETIME";
    const char* serial = dialect == Dialect::Sqlite ? "INTEGER" : "SERIAL";
    database.connection().execute(
        fill("CREATE TABLE orders (id INTEGER PRIMARY KEY, paystack_reference VARCHAR(100), "
             "customer_email VARCHAR(100), amount BIGINT, currency VARCHAR(3), status VARCHAR(20), "
             "created_at %1, paid_at %1, payment_data %2)",
             moment, isPostgres ? "JSONB" : "TEXT"));
    database.connection().execute(
        fill("CREATE TABLE processed_webhooks (id %1 PRIMARY KEY, event_id VARCHAR(50) UNIQUE NOT NULL, "
             "event_type VARCHAR(50) NOT NULL, reference VARCHAR(100), "
             "processed_at %2 NOT NULL DEFAULT CURRENT_TIMESTAMP)",
             serial, moment));
    writeProfile(database.url(), true);
}

void CliShop::writeProfile(const DatabaseUrl& url, bool writable, const QString& extra) const {
    writePrivateFile(profilePath(),
                     fill("[shop]\nurl = \"%1\"\nwritable = %2\n[paystack]\nbase_url = \"%3\"\n%4\n", url,
                          writable ? "true" : "false", paystack.baseUrl().toString(), extra)
                         .toUtf8());
}

void CliShop::addOrder(int id, const QString& status) const {
    const Charge charge = chargeFor(id);
    database.connection().execute(
        "INSERT INTO orders (id, paystack_reference, customer_email, amount, currency, status, created_at) "
        "VALUES (?, ?, ?, ?, 'NGN', ?, ?)",
        {id, charge.reference, charge.email, charge.amount.minor, status,
         isoText(charge.createdAt).left(19)});
}

Charge CliShop::chargeFor(int id) {
    const Moment at = currentTime() - 1h;
    return {.reference = Reference(fill("ref%1", id)),
            .status = "success",
            .amount = {500'000, Currency::naira()},
            .createdAt = at,
            .paidAt = at + 30s,
            .email = normalEmail(fill("customer%1@example.com", id)),
            .channel = "card",
            .last4 = "4081",
            .metadataOrderId = OrderId(toText(id))};
}

void CliShop::addSale(int id, const QString& status) {
    addOrder(id, status);
    paystack.put(chargeFor(id));
}

QStringList CliShop::snapshot() const {
    QStringList cells;
    for (const char* table : {"orders", "processed_webhooks"}) {
        database.connection().query(fill("SELECT * FROM %1 ORDER BY id", table), {}, [&](const Row& row) {
            for (int column = 0; column < row.size(); ++column) {
                cells.append(row.text(column));
            }
        });
    }
    return cells;
}

std::unique_ptr<CliProcess> CliShop::start(const QStringList& arguments) const {
    return std::make_unique<CliProcess>(QStringList{"--profile", profilePath()} + arguments, secrets);
}

} // namespace chargeonce::test
