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

QProcessEnvironment environmentWith(const Credentials& secrets) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("PAYSTACK_SECRET_KEY", secrets.paystackKey.reveal());
    variables.insert("CHARGEONCE_DB_PASSWORD", secrets.databasePassword.reveal());
    variables.insert("CHARGEONCE_WEBHOOK_SECRET", secrets.webhookSecret.reveal());
    variables.insert("CHARGEONCE_SIGNING_SECRET", secrets.signingSecret.reveal());
    return variables;
}

CliProcess::CliProcess(const QStringList& arguments, const Credentials& secrets) {
    setProcessEnvironment(environmentWith(secrets));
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

CliShop::CliShop(Dialect dialect) : DefaultShop(dialect) {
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
    put(Order{
        OrderId(toText(id)), charge.reference, charge.email, charge.amount, status, {}, charge.createdAt});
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
