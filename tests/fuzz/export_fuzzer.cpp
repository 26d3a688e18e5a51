#include "models/core/failure.h"
#include "models/files/dashboard_export.h"
#include "tests/fuzz/property.h"

#include <QRegularExpression>
#include <QTemporaryDir>

namespace chargeonce::fuzz {
namespace {

Result<std::vector<ExportedCharge>> read(const QByteArray& content) {
    static const QTemporaryDir folder;
    QFile file(folder.filePath("export.csv"));
    require(file.open(QFile::WriteOnly) && file.write(content) == content.size() && file.flush());
    return attempt([&] {
        std::vector<ExportedCharge> charges;
        const ExportSummary summary =
            readDashboardExport({file.fileName(), QTimeZone::utc(), Currency::naira()},
                                [&](ExportedCharge charge) { charges.push_back(std::move(charge)); });
        require(summary.charges == std::ssize(charges));
        for (std::int64_t row = 0; const ExportedCharge& each : charges) {
            require(std::exchange(row, each.row) < each.row);
            require(each.hasId || !each.charge.reference.isEmpty());
            require(each.charge.amount.minor >= 0 && each.charge.amount.currency != Currency());
            require(summary.span && summary.span->contains(each.charge.happenedAt()));
        }
        return charges;
    });
}

QByteArray fileWith(const QByteArray& amount, const QByteArray& date, QByteArray name) {
    return "Reference,Amount,Currency,Status,Transaction Date,Customer (fullname)\nref_1,\"" + amount +
           "\",NGN,success,\"" + date + "\",\"" + name.replace('"', "\"\"") + "\"\n";
}

/// No text in one cell changes what the others say.
void checkRoundTrip(const QByteArray& input) {
    const Money amount{1 + numberFrom(input, 1'000'000'000'000), Currency::naira()};
    const Moment time((1'000'000'000 + numberFrom(input, 700'000'000)) * 1s);
    const auto charges = read(fileWith(toText(amount).toUtf8(), isoText(time).toUtf8(),
                                       QString::fromUtf8(input).remove(QChar(0)).toUtf8()));
    require(charges && charges->size() == 1);
    require(charges->front().charge.amount == amount && charges->front().charge.happenedAt() == time);
}

/// However its digits are grouped, an amount keeps them all, and only its last two can be a fraction.
void checkAmount(const QByteArray& cell) {
    static const QRegularExpression plain(R"(\A[0-9., ]+\z)");
    static const QRegularExpression padding("[^0-9]|\\A[0., ]+|[0., ]+\\z");
    const auto charges = read(fileWith(cell, "2026-01-15 08:00:00", "A"));
    if (charges && charges->size() == 1 && plain.match(QString::fromLatin1(cell)).hasMatch()) {
        require(toText(charges->front().charge.amount.minor).remove(padding) ==
                QString::fromLatin1(cell).remove(padding));
    }
}

} // namespace

void check(const QByteArray& input) {
    if (const auto charges = read(input); !charges) {
        require(charges.error().kind() == FailureKind::Invalid);
    }
    if (input.size() < 60) {
        checkRoundTrip(input);
        checkAmount(input);
        read(fileWith("5,000.00", input, "A"));
    }
}

} // namespace chargeonce::fuzz
