#include "models/files/xlsx_writer.h"

#include "models/core/failure.h"
#include "models/files/print_colors.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <xlsxwriter.h>

#include <cstdio>

namespace chargeonce {
namespace {

constexpr qsizetype maxCellLength = 32'000;
constexpr std::int64_t firstInexactNumber = 1'000'000'000'000'000; // A spreadsheet keeps 15 digits.
constexpr std::uint8_t a4Paper = 9;

QByteArray cellText(QString text) {
    if (text.size() > maxCellLength) {
        text = text.left(maxCellLength) + " [cut at Excel's limit]";
    }
    // Excel would decode the first as a character, and libxlsxwriter would pass "<r>" on as XML.
    static const QRegularExpression escapeLike("_(?=x[0-9A-Fa-f]{4}_)");
    if (text.contains(u"_x")) {
        text.replace(escapeLike, "_x005F_");
    }
    if (text.startsWith(u"<r>")) {
        text.replace(0, 1, "_x003C_");
    }
    for (const char16_t notInXml : {u'\0', u'\xFFFE', u'\xFFFF'}) {
        text.replace(notInXml, QChar::ReplacementCharacter);
    }
    return text.toUtf8();
}

double dayCount(QDate day, QTime time = QTime(0, 0)) {
    return static_cast<double>(QDate(1899, 12, 30).daysTo(day)) + QTime(0, 0).secsTo(time) / 86'400.0;
}

void applyLook(lxw_format* format, RowLook look) {
    using enum RowLook;
    format_set_font_color(format, look == Subtitle  ? paper::muted
                                  : look == Section ? paper::accent
                                                    : paper::ink);
    format_set_font_size(format, look == Title ? 18 : look == Section || look == Verdict ? 12 : 11);
    if (look == Title || look == Section || look == Heading || look == Total || look == Verdict) {
        format_set_bold(format);
    }
    if (look != Plain) {
        format_set_align(format, LXW_ALIGN_VERTICAL_CENTER);
    }
    if (look == Heading || look == Verdict || look == Total) {
        format_set_bg_color(format, paper::wash);
    }
    if (look == Sentence || look == Verdict) {
        format_set_text_wrap(format);
    }
    if (look == Heading || look == Section || look == Ruled || look == Total) {
        format_set_bottom(format, LXW_BORDER_THIN);
        format_set_bottom_color(format, look == Section ? paper::accent : paper::rule);
    }
}

} // namespace

XlsxWriter::XlsxWriter(const QString& path, const QTimeZone& zone, const Cancellation& cancellation,
                       std::uint32_t sheetRows)
    : m_path(path), m_file(path), m_scratch(QFileInfo(path).absolutePath() + "/.chargeonce-XXXXXX"),
      m_scratchName(QFile::encodeName(m_scratch.path())), m_zone(zone), m_cancellation(cancellation),
      m_sheetRows(sheetRows) {
    if (!m_scratch.isValid()) {
        failToWrite(path, m_scratch.errorString());
    }
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = m_scratchName.data()};
    m_book = workbook_new_opt((m_scratchName + "/book.xlsx").constData(), &options);
    check(m_book != nullptr ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
}

XlsxWriter::~XlsxWriter() {
    if (m_book != nullptr) {
        for (const lxw_worksheet* sheet : m_sheets) {
            std::fclose(
                sheet->optimize_tmpfile); // The library closes these only when it finishes a workbook.
        }
        lxw_workbook_free(m_book);
    }
}

void XlsxWriter::check(int error) const {
    if (error != LXW_NO_ERROR) {
        failToWrite(m_path, toText(lxw_strerror(static_cast<lxw_error>(error))).chopped(1));
    }
}

lxw_format* XlsxWriter::formatFor(RowLook look, ValueKind kind, bool isRightAligned) {
    lxw_format*& format = m_formats[{look, kind, isRightAligned}];
    if (format == nullptr) {
        constexpr std::array patterns{"@", "#,##0", "#,##0.00", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd"};
        // "_)" pads on the right. LibreOffice applies a right indent to some cells only.
        const QByteArray pattern =
            QByteArray(patterns.at(static_cast<std::size_t>(kind))) + (isRightAligned ? "_)" : "");
        format = workbook_add_format(m_book);
        // Excel shows a long cell of the text format as ####.
        format_set_num_format(format, look == RowLook::Sentence ? "General" : pattern.constData());
        format_set_align(format, isRightAligned ? LXW_ALIGN_RIGHT : LXW_ALIGN_LEFT);
        format_set_indent(format, isRightAligned ? 0 : 1);
        applyLook(format, look);
    }
    return format;
}

void XlsxWriter::startSheet() {
    static const QRegularExpression forbidden(R"([\[\]:*?/\\'])");
    const QString name =
        QString(m_title).remove(forbidden).left(27) + (m_part > 1 ? fill(" %1", m_part) : "");
    lxw_worksheet* sheet =
        workbook_add_worksheet(m_book, name.isEmpty() ? nullptr : name.toUtf8().constData());
    check(sheet != nullptr ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    m_sheets.push_back(sheet);
    m_row = 0;
    worksheet_set_paper(sheet, a4Paper);
    worksheet_fit_to_pages(sheet, 1, 0);
    worksheet_set_footer(sheet, "&L&A&RPage &P of &N");
}

void XlsxWriter::finishSheet() {
    if (m_sheets.empty()) {
        return;
    }
    if (m_part > 0) {
        worksheet_autofilter(m_sheets.back(), 0, 0, m_row - 1, static_cast<lxw_col_t>(m_columns.size() - 1));
    }
    // The library does not notice a full disk here, and would pack half a sheet.
    if (FILE* rows = m_sheets.back()->optimize_tmpfile; std::fflush(rows) != 0 || std::ferror(rows) != 0) {
        failToWrite(m_path, qt_error_string());
    }
}

void XlsxWriter::startPage(const QString& title, const std::vector<FileColumn>& columns) {
    finishSheet();
    m_title = title;
    m_columns = columns;
    m_part = 0;
    startSheet();
    worksheet_gridlines(m_sheets.back(), LXW_HIDE_ALL_GRIDLINES);
    for (lxw_col_t at = 0; const FileColumn& column : columns) {
        worksheet_set_column(m_sheets.back(), at, at, column.width, nullptr);
        ++at;
    }
}

void XlsxWriter::startTable(const QString& title, const std::vector<FileColumn>& columns) {
    finishSheet();
    m_title = title;
    m_columns = columns;
    m_part = 0;
    startTableSheet();
}

void XlsxWriter::startTableSheet() {
    ++m_part;
    startSheet();
    lxw_worksheet* sheet = m_sheets.back();
    worksheet_set_landscape(sheet);
    worksheet_freeze_panes(sheet, 1, 0);
    worksheet_repeat_rows(sheet, 0, 0);
    FileRow headings;
    for (const FileColumn& column : m_columns) {
        const QString heading = column.heading(m_zone);
        const auto at = static_cast<lxw_col_t>(headings.size());
        const auto withFilterButton = static_cast<int>(heading.size()) + 6;
        worksheet_set_column(sheet, at, at, std::max(column.width + 2, withFilterButton), nullptr);
        headings.emplace_back(heading);
    }
    addRow(headings, RowLook::Heading);
}

void XlsxWriter::addRow(const FileRow& row) {
    if (m_row == m_sheetRows) {
        finishSheet();
        startTableSheet();
    }
    addRow(row, RowLook::Plain);
}

void XlsxWriter::addRow(const FileRow& row, RowLook look) {
    m_cancellation.check();
    if (look != RowLook::Plain) {
        worksheet_set_row(m_sheets.back(), m_row,
                          look == RowLook::Heading || look == RowLook::Section ? 22 : 18, nullptr);
    }
    for (std::uint16_t column = 0; const FileValue& value : row) {
        writeCell(column++, value, look);
    }
    ++m_row;
}

void XlsxWriter::addLine(const QString& text, RowLook look) {
    int width = 0;
    for (const FileColumn& column : m_columns) {
        width += column.width;
    }
    // Spreadsheets do not fit a row to merged cells.
    const auto lines = static_cast<int>(text.size() * (look == RowLook::Verdict ? 12 : 10) / 10 / width + 1);
    const int padding = look == RowLook::Title || look == RowLook::Verdict ? 15
                        : look == RowLook::Subtitle                        ? 9
                                                                           : 3;
    worksheet_set_row(m_sheets.back(), m_row, 15 * lines + padding, nullptr);
    check(worksheet_merge_range(m_sheets.back(), m_row, 0, m_row,
                                static_cast<lxw_col_t>(m_columns.size() - 1), cellText(text).constData(),
                                formatFor(look, ValueKind::Text, false)));
    ++m_row;
}

void XlsxWriter::writeCell(std::uint16_t column, const FileValue& value, RowLook look) {
    lxw_worksheet* sheet = m_sheets.back();
    const ValueKind columnKind = m_columns.at(column).kind;
    const bool isFigure = columnKind == ValueKind::Amount || columnKind == ValueKind::Count;
    const auto number = [&](double figure, ValueKind kind) {
        check(worksheet_write_number(sheet, m_row, column, figure, formatFor(look, kind, isFigure)));
    };
    const auto text = [&](const QString& words) {
        lxw_format* format = formatFor(look, ValueKind::Text, isFigure);
        if (look == RowLook::Heading && m_part > 0 && isFigure) {
            format = formatFor(look, ValueKind::Count, true);
            format_set_num_format(format, "@_W_W"); // Clear of the filter's button.
        }
        if (!words.isEmpty() || look != RowLook::Plain) {
            check(worksheet_write_string(sheet, m_row, column, cellText(words).constData(), format));
        }
    };
    if (const auto* words = std::get_if<QString>(&value)) {
        text(*words);
    } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
        number(static_cast<double>(*count), ValueKind::Count);
    } else if (const auto* money = std::get_if<Money>(&value)) {
        if (std::abs(money->minor) < firstInexactNumber) {
            number(static_cast<double>(money->minor) / 100, ValueKind::Amount);
        } else {
            text(QString::fromLatin1(decimalText(*money)));
        }
    } else if (const auto* moment = std::get_if<Moment>(&value)) {
        const QDateTime local = toDateTime(*moment, m_zone);
        number(dayCount(local.date(), local.time()), ValueKind::Time);
    } else if (const auto* day = std::get_if<QDate>(&value)) {
        number(dayCount(*day), ValueKind::Day);
    } else {
        text({});
    }
}

void XlsxWriter::commit() {
    finishSheet();
    m_cancellation.check();
    check(workbook_close(std::exchange(m_book, nullptr)));
    QFile packed(m_scratch.filePath("book.xlsx"));
    for (packed.open(QFile::ReadOnly); !packed.atEnd() && packed.error() == QFile::NoError;) {
        m_cancellation.check();
        m_file.write(packed.read(1'000'000));
    }
    if (packed.error() != QFile::NoError) {
        failToWrite(m_path, packed.errorString());
    }
    m_file.commit();
}

} // namespace chargeonce
