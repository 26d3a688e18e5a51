#pragma once

#include "models/core/cancellation.h"
#include "models/core/money.h"
#include "models/files/file_format.h"

#include <QJsonObject>

#include <memory>
#include <variant>

namespace chargeonce {

/// An amount is written without its currency, which needs a column or a heading of its own.
using FileValue = std::variant<std::monostate, QString, std::int64_t, Money, Moment, QDate>;
using FileRow = std::vector<FileValue>;

enum class ValueKind { Text, Count, Amount, Time, Day };

struct FileColumn {
    QString title;
    ValueKind kind = ValueKind::Text;
    int width = 16; ///< In characters.

    /// Spreadsheets have no time zones, so a column of times names its own.
    QString heading(const QTimeZone& zone) const;
};

/// Writes tables a row at a time. Destroying it before `commit` leaves the path as it was.
class FileWriter {
public:
    virtual ~FileWriter() = default;

    /// A CSV file holds one table.
    virtual void startTable(const QString& title, const std::vector<FileColumn>& columns) = 0;
    virtual void addRow(const FileRow& row) = 0;
    virtual void commit() = 0;
};

/// Chooses XLSX, CSV or JSON by the path's extension.
std::unique_ptr<FileWriter> makeFileWriter(const QString& path, const QTimeZone& zone,
                                           const Cancellation& cancellation);
/// One object: the members of `head`, then an array for each table.
std::unique_ptr<FileWriter> makeJsonWriter(const QString& path, const QJsonObject& head,
                                           const Cancellation& cancellation);

/// "-1234.50".
QByteArray decimalText(Money money);
/// Puts an apostrophe before text that a spreadsheet would run as a formula.
QString asInertText(const QString& text);

} // namespace chargeonce
