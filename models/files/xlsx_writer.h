#pragma once

#include "models/core/private_file.h"
#include "models/files/file_writer.h"

#include <QTemporaryDir>

#include <map>

// NOLINTBEGIN(readability-identifier-naming): libxlsxwriter's names.
struct lxw_format;
struct lxw_workbook;
struct lxw_worksheet;
// NOLINTEND(readability-identifier-naming)

namespace chargeonce {

enum class RowLook { Plain, Title, Subtitle, Section, Heading, Ruled, Total, Sentence, Verdict };

class XlsxWriter : public FileWriter {
public:
    static constexpr std::uint32_t excelRows = 1'048'576;

    /// A table with more than `sheetRows` rows, its heading included, goes on in "Orders 2" and so forth.
    XlsxWriter(const QString& path, const QTimeZone& zone, const Cancellation& cancellation,
               std::uint32_t sheetRows = excelRows);
    ~XlsxWriter() override;
    Q_DISABLE_COPY_MOVE(XlsxWriter)

    void startTable(const QString& title, const std::vector<FileColumn>& columns) override;
    void addRow(const FileRow& row) override;
    void commit() override;

    /// A sheet that is laid out like a page: no grid, no filter, and rows that each have a look.
    void startPage(const QString& title, const std::vector<FileColumn>& columns);
    void addRow(const FileRow& row, RowLook look);
    /// Text across the whole width of a page.
    void addLine(const QString& text, RowLook look);

private:
    void startSheet();
    void startTableSheet();
    void finishSheet();
    void writeCell(std::uint16_t column, const FileValue& value, RowLook look);
    lxw_format* formatFor(RowLook look, ValueKind kind, bool isRightAligned);
    void check(int error) const;

    QString m_path;
    PrivateFile m_file;
    QTemporaryDir m_scratch;
    QByteArray m_scratchName;
    QTimeZone m_zone;
    const Cancellation& m_cancellation;
    std::uint32_t m_sheetRows;
    lxw_workbook* m_book = nullptr;
    std::vector<lxw_worksheet*> m_sheets;
    std::map<std::tuple<RowLook, ValueKind, bool>, lxw_format*> m_formats;
    QString m_title;
    std::vector<FileColumn> m_columns;
    int m_part = 0; ///< Which sheet of its table this is; 0 on a page.
    std::uint32_t m_row = 0;
};

} // namespace chargeonce
