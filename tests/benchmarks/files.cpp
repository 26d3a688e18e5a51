#include "tests/benchmarks/files.h"

#include "models/core/private_file.h"
#include "models/files/dashboard_export.h"
#include "models/files/file_writer.h"
#include "models/files/table_export.h"
#include "tests/benchmarks/measure.h"

#include <QFileInfo>
#include <QLocale>

namespace chargeonce::test {
namespace {

Money amountOf(std::int64_t row) {
    return naira(50'000 + row * 7919 % 9'000'000);
}

Moment timeOf(std::int64_t row, std::int64_t rows) {
    return ago(30 * day / rows * row);
}

/// Every column that the dashboard has been seen to give, in its own spelling.
void writeExport(const QString& path, std::int64_t rows) {
    PrivateFile file(path);
    file.write(
        "Reference,Transaction Date,Customer (email),Customer (fullname),Amount Paid,Paystack Fees,"
        "Gateway Response,Transaction ID,Card Type,Card Bank,Country Code,Currency,Source,Status,Channel\n");
    for (std::int64_t row = 0; row < rows; ++row) {
        const QString date =
            QLocale::c().toString(toDateTime(timeOf(row, rows), QTimeZone::utc()), u"MMM d, yyyy h:mm:ss ap");
        file.write(fill("order_%1,\"%2\",customer%1@example.com,Customer %1,%3,100.00,Approved,%4,visa,Test "
                        "Bank,NG,NGN,api,success,card\n",
                        row, date, decimalText(amountOf(row)).constData(), 4'099'260'516 + row)
                       .toUtf8());
    }
    file.commit();
}

void printTime(const QString& what, const QString& path, const std::function<void()>& work) {
    const double seconds = milliseconds(work) / 1000;
    print(what, fill("%1 s, a file of %2 MB", QString::number(seconds, 'f', 1),
                     QFileInfo(path).size() / 1'000'000));
}

} // namespace

void timeFiles(std::int64_t rows) {
    const QTemporaryDir folder;
    const QTimeZone lagos("Africa/Lagos");
    const QString source = folder.filePath("transactions.csv");
    writeExport(source, rows);
    Money unread = naira(0);
    for (std::int64_t row = 0; row < rows; ++row) {
        unread = unread + amountOf(row);
    }
    printTime("Importing a CSV of " + counted(rows, "row"), source, [&] {
        readDashboardExport({source, lagos, Currency::naira()},
                            [&](const ExportedCharge& read) { unread = unread - read.charge.amount; });
    });
    if (unread.minor != 0) {
        throw Failure(FailureKind::Invalid, fill("The import is out by %1.", unread));
    }

    const auto readPage = [rows](const PageRequest& request) {
        Page<TableRow> page;
        std::int64_t row = request.after.value_or(PageCursor()).sortKey;
        for (; row < rows && std::ssize(page.rows) < request.limit; ++row) {
            page.rows.push_back({.cells = {{fill("order_%1", row)},
                                           {fill("customer%1@example.com", row)},
                                           {amountOf(row)},
                                           {timeOf(row, rows)}}});
        }
        page.next = row < rows ? std::optional(PageCursor{row}) : std::nullopt;
        return page;
    };
    for (const FileFormat format : tableFormats) {
        const TableExport target{folder.filePath("list." + codeOf(format)),
                                 "Orders",
                                 {{"Reference"}, {"Customer"}, {"Amount"}, {"Created"}},
                                 lagos};
        printTime("Exporting a list as long, as " + codeOf(format), target.path,
                  [&] { exportPages(target, readPage, Cancellation::never()); });
    }
}

} // namespace chargeonce::test
