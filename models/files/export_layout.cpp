#include "models/files/export_layout.h"

#include "models/core/collections.h"
#include "models/core/failure.h"
#include "models/files/written_values.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int maxRowsAboveHeader = 100;

[[noreturn]] void refuse(const QString& message) {
    throw Failure(FailureKind::Invalid, message);
}

std::vector<Sheet> sheetsOf(const QString& path, const Cancellation& cancellation) {
    QFile file(path);
    if (!QFileInfo(path).isFile()) {
        refuse(file.exists() ? "It is not a file. Choose the CSV or XLSX file itself."
                             : "There is no such file. Check its name and folder.");
    }
    if (!file.open(QFile::ReadOnly)) {
        refuse(file.errorString() + ". Check the file's permissions.");
    }
    if (file.size() == 0) {
        refuse("The file is empty. Export the transactions again.");
    }
    if (file.size() > maxSheetBytes) {
        refuse("It is larger than 2 GB, the limit. Export a shorter period.");
    }
    const QByteArray start = file.read(4);
    if (start == "\xD0\xCF\x11\xE0") {
        refuse("It is an old XLS workbook, or has a password. Save it as XLSX or CSV, without a password.");
    }
    return start == "PK\x03\x04" ? xlsxSheets(path, cancellation) : csvSheets(path, cancellation);
}

/// A row, read as if it were the header.
struct Candidate {
    ExportLayout layout;
    int knownColumns = 0;
    QString problem;
};

QStringList missingColumns(const ExportLayout& layout) {
    using enum ExportColumn;
    QStringList missing;
    if (!layout.has(Reference) && !layout.has(Id)) {
        missing.append("Reference or Transaction ID");
    }
    if (!layout.has(Date) && !layout.has(PaidAt)) {
        missing.append(labelOf(Date));
    }
    for (const ExportColumn needed : {Amount, Status}) {
        if (!layout.has(needed)) {
            missing.append(labelOf(needed));
        }
    }
    return missing;
}

Candidate readAsHeader(const Sheet& sheet, const SheetRow& row) {
    static const QRegularExpression withUnit(R"(^((?:amount|paystack|fee|requested).*)\((.+)\)$)",
                                             QRegularExpression::CaseInsensitiveOption);
    Candidate candidate{{sheet, row}};
    QStringList keywords;
    for (const SheetCell& cell : row.cells) {
        const auto parts = withUnit.match(cell.text);
        const auto currency = readCurrency(parts.captured(2));
        keywords.append(keywordOf(currency ? parts.captured(1) : cell.text));
        candidate.layout.currency = currency ? currency : candidate.layout.currency;
    }
    for (const auto& name : namesOf(ExportColumn{})) {
        for (const QString& keyword : toText(name.code).split(u' ')) {
            if (!keywords.contains(keyword)) {
                continue;
            }
            if (keywords.count(keyword) > 1) {
                candidate.problem =
                    fill("The header in row %1 has %2 twice. Remove the column that is wrong.", row.number,
                         name.label);
            }
            candidate.layout.positions.at(static_cast<std::size_t>(name.value)) = keywords.indexOf(keyword);
            ++candidate.knownColumns;
            break;
        }
    }
    if (const QStringList missing = missingColumns(candidate.layout); !missing.isEmpty()) {
        candidate.problem =
            fill("The header in row %1 has no column named %2. Export the transactions again with %3.",
                 row.number, missing.join(", nor "), missing.size() > 1 ? "those columns" : "that column");
    }
    return candidate;
}

bool isBlank(const SheetRow& row) {
    return std::ranges::all_of(row.cells, &QString::isEmpty, &SheetCell::text);
}

/// A sheet that was sorted with its header has transactions above it. Two signs of three are enough, so that
/// one with a bad cell is refused like any other.
bool looksLikeTransaction(const ExportLayout& layout, const SheetRow& row) {
    using enum ExportColumn;
    const WrittenAmount amount = readAmount(layout.cell(row, Amount));
    const WrittenTime time =
        readTime(layout.cell(row, layout.has(Date) ? Date : PaidAt), QTimeZone::utc(), false);
    const std::array signs{readStatus(layout.cell(row, Status).text).has_value(),
                           amount.withDecimalPoint || amount.withDecimalComma,
                           time.dayFirst || time.monthFirst};
    return std::ranges::count(signs, true) >= 2;
}

/// The header, or else the row that came closest to being one.
Candidate findHeader(const Sheet& sheet) {
    Candidate closest;
    std::vector<SheetRow> above;
    const auto reader = sheet.open();
    for (int count = 0; count <= maxRowsAboveHeader; ++count) {
        const auto row = attempt([&] { return reader->next(); });
        if (!row && (row.error().kind() != FailureKind::Invalid || sheet.separator == 0)) {
            throw Failure(row.error());
        }
        if (!row && closest.problem.isEmpty()) { // Quotes look misplaced under the wrong separator.
            closest.problem = row.error().message();
        }
        if (!row || !*row) {
            break;
        }
        Candidate candidate = readAsHeader(sheet, **row);
        if (candidate.problem.isEmpty()) {
            std::erase_if(above, [&](const SheetRow& each) {
                return isBlank(each) || looksLikeTransaction(candidate.layout, each);
            });
            candidate.layout.titleRows = pluck(above, &SheetRow::number);
            return candidate;
        }
        above.push_back(**row);
        if (candidate.knownColumns > std::max(closest.knownColumns, 1)) {
            closest = std::move(candidate);
        }
    }
    return closest;
}

} // namespace

const SheetCell& ExportLayout::cell(const SheetRow& row, ExportColumn column) const {
    static const SheetCell blank;
    const auto position = positions.at(static_cast<std::size_t>(column));
    return position && *position < row.cells.size() ? row.cells[*position] : blank;
}

void ExportLayout::forEachRow(const std::function<bool(const SheetRow&)>& visit) const {
    const auto reader = sheet.open();
    while (const auto row = reader->next()) {
        const bool isHeading =
            row->number == header.number || (row->number < header.number && contains(titleRows, row->number));
        if (!isHeading && !isBlank(*row) && !visit(*row)) {
            return;
        }
    }
}

ExportLayout findExportLayout(const QString& path, const Cancellation& cancellation) {
    std::optional<ExportLayout> found;
    Candidate closest;
    int unparsed = 0;
    const std::vector<Sheet> sheets = sheetsOf(path, cancellation);
    for (const Sheet& sheet : sheets) {
        Candidate candidate = findHeader(sheet);
        if (candidate.knownColumns == 0 || !candidate.problem.isEmpty()) {
            unparsed += candidate.knownColumns == 0 && !candidate.problem.isEmpty() ? 1 : 0;
            if (candidate.knownColumns >= closest.knownColumns) {
                closest = std::move(candidate);
            }
        } else if (!found) {
            found = std::move(candidate.layout);
        } else if (sheet.separator == 0) {
            found->unreadSheets.append(sheet.name);
        }
    }
    if (found) {
        return std::move(*found);
    }
    if (closest.knownColumns > 0) {
        refuse(closest.problem);
    }
    refuse(
        fill("None of its first %1 rows is a header with the columns Transaction Date, Amount Paid, Status, "
             "and Reference or Transaction ID. Choose the transactions export from Paystack's dashboard, as "
             "CSV or XLSX.%2",
             maxRowsAboveHeader,
             unparsed > 0 && std::cmp_equal(unparsed, sheets.size()) ? u' ' + closest.problem : QString()));
}

} // namespace chargeonce
