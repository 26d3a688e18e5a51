#pragma once

#include "tests/support/default_shop.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>

namespace chargeonce::test {

struct CliResult {
    int status = -1; ///< -1 if the program was killed.
    QString output;
    QString errors;

    QJsonValue operator[](const char* name) const { return QJsonDocument::fromJson(output.toUtf8())[name]; }
    /// One field of each object in a list.
    QStringList each(const char* list, const char* field) const;
};

QProcessEnvironment environmentWith(const Credentials& secrets);

/// The real program, started at once.
class CliProcess : public QProcess {
public:
    explicit CliProcess(const QStringList& arguments, const Credentials& secrets = {});
    CliResult finish(const QByteArray& input = {});
};

/// The default shop, with a profile file for the real program.
class CliShop : public DefaultShop {
public:
    explicit CliShop(Dialect dialect = Dialect::Sqlite);

    Credentials secrets = setup.credentials;

    QString profilePath() const { return setup.profile.path; }
    void writeProfile(const DatabaseUrl& url, bool writable, const QString& extra = {}) const;

    /// Order `id` costs ₦5,000.00 and has the reference "ref<id>".
    void addOrder(int id, const QString& status) const;
    /// A successful charge for that order, an hour old. It is not yet at Paystack.
    static Charge chargeFor(int id);
    void addSale(int id, const QString& status);
    /// Every cell of both tables.
    QStringList snapshot() const;

    std::unique_ptr<CliProcess> start(const QStringList& arguments) const;
    CliResult run(const QStringList& arguments) const { return start(arguments)->finish(); }
    CliResult json(const QStringList& arguments) const { return run(QStringList{"--json"} + arguments); }
};

} // namespace chargeonce::test

/// Shows what the program said when its exit status is not the expected one.
#define VERIFY_STATUS(result, expected)                                                                      \
    QVERIFY2((result).status == (expected),                                                                  \
             qPrintable(fill("exit %1: %2%3", (result).status, (result).errors, (result).output)))
