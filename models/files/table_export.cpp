#include "models/files/table_export.h"

#include "models/core/private_file.h"
#include "models/files/file_writer.h"

#include <QDataStream>
#include <QFileInfo>
#include <QTemporaryFile>

namespace chargeonce {
namespace {

constexpr int rowsPerPage = 2000;
constexpr int widestColumn = 60;

struct AsFileValue {
    bool isFigure = false;

    FileValue operator()(std::monostate blank) const { return blank; }
    FileValue operator()(Money money) const { return money; }
    FileValue operator()(Moment moment) const { return moment; }
    FileValue operator()(TimeSince since) const { return since.moment; }
    FileValue operator()(TimeUntil until) const { return until.moment; }
    FileValue operator()(const Standing& standing) const { return standing.label; }
    FileValue operator()(const QString& text) const {
        // Lists hold their counts as text. Elsewhere than in a column of figures, digits are an id.
        if (isFigure) {
            if (const std::int64_t count = QString(text).remove(u',').toLongLong();
                groupedText(count) == text) {
                return count;
            }
        }
        return text.isEmpty() ? FileValue() : text;
    }
};

/// What the values, or the captions, of one column have turned out to be.
struct Contents {
    bool hasCounts = false;
    bool hasMoney = false;
    bool hasTimes = false;
    qsizetype width = 0;

    bool isEmpty() const { return width == 0; }
    ValueKind kind() const {
        if (hasMoney) {
            return ValueKind::Amount;
        }
        return hasTimes ? ValueKind::Time : hasCounts ? ValueKind::Count : ValueKind::Text;
    }
};

/// The columns of the file are known only after the last row, so the rows wait on disk.
class Spool {
public:
    explicit Spool(const TableExport& target)
        : m_target(target), m_file(QFileInfo(target.path).absolutePath() + "/.chargeonce-XXXXXX"),
          m_stream(&m_file), m_contents(2 * target.columns.size()) {
        if (!m_file.open()) {
            failToWrite(target.path, m_file.errorString());
        }
    }

    std::int64_t rows() const { return m_rows; }

    void add(const TableRow& row) {
        for (std::size_t at = 0; at < m_target.columns.size(); ++at) {
            const Cell& cell = row.cells.at(at);
            const bool isFigure = m_target.columns[at].style == ColumnStyle::Figure;
            put(std::visit(AsFileValue{isFigure}, cell.value), m_contents[2 * at]);
            put(std::visit(AsFileValue{}, cell.caption), m_contents[2 * at + 1]);
        }
        ++m_rows;
        requireSound();
    }

    void writeTo(FileWriter& writer, const Progress& progress) {
        writer.startTable(m_target.title, fileColumns());
        m_file.seek(0);
        for (std::int64_t written = 0; written < m_rows; ++written) {
            if (written % rowsPerPage == 0) {
                progress(fill("Written %1 of %2", groupedText(written), counted(m_rows, "row")));
            }
            FileRow row;
            for (std::size_t at = 0; at < m_contents.size(); ++at) {
                const FileValue value = take();
                const auto* money = std::get_if<Money>(&value);
                const FileValue currency = money != nullptr ? money->currency.code() : FileValue();
                if (isWritten(at)) {
                    row.push_back(value);
                }
                if (m_contents[at].hasMoney) {
                    row.push_back(currency);
                }
            }
            requireSound();
            writer.addRow(row);
        }
    }

private:
    enum class Tag : quint8 { Blank, Text, Count, Amount, Time };

    void requireSound() const {
        if (m_stream.status() != QDataStream::Ok) {
            failToWrite(m_target.path, m_file.errorString());
        }
    }

    bool isWritten(std::size_t at) const {
        return at % 2 == 0 || !m_contents[at].isEmpty() || !m_target.columns[at / 2].captionTitle.isEmpty();
    }

    std::vector<FileColumn> fileColumns() const {
        const bool hasOneAmount = std::ranges::count(m_contents, true, &Contents::hasMoney) == 1;
        std::vector<FileColumn> columns;
        for (std::size_t at = 0; at < m_contents.size(); ++at) {
            const Contents& contents = m_contents[at];
            const TableColumn& shown = m_target.columns[at / 2];
            QString title = at % 2 == 0 ? shown.title : shown.captionTitle;
            if (title.isEmpty()) {
                title = (shown.title + (contents.hasTimes ? " time" : " detail")).trimmed();
            }
            if (isWritten(at)) {
                columns.push_back({title, contents.kind(),
                                   static_cast<int>(std::min<qsizetype>(contents.width, widestColumn))});
            }
            if (contents.hasMoney) {
                columns.push_back({hasOneAmount ? "Currency" : title + " currency", ValueKind::Text, 4});
            }
        }
        return columns;
    }

    void put(const FileValue& value, Contents& contents) {
        qsizetype width = 0;
        if (const auto* text = std::get_if<QString>(&value)) {
            m_stream << Tag::Text << text->toUtf8();
            width = text->size() + 1;
        } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
            m_stream << Tag::Count << qint64{*count};
            contents.hasCounts = true;
            width = 12;
        } else if (const auto* money = std::get_if<Money>(&value)) {
            m_stream << Tag::Amount << qint64{money->minor} << money->currency.code().toLatin1();
            contents.hasMoney = true;
            width = decimalText(*money).size() * 4 / 3 + 2;
        } else if (const auto* moment = std::get_if<Moment>(&value)) {
            m_stream << Tag::Time << qint64{moment->time_since_epoch().count()};
            contents.hasTimes = true;
            width = 20;
        } else {
            m_stream << Tag::Blank;
        }
        contents.width = std::max(contents.width, width);
    }

    template <class Value>
    Value read() {
        Value value{};
        m_stream >> value;
        return value;
    }

    FileValue take() {
        switch (read<Tag>()) {
        case Tag::Text:
            return QString::fromUtf8(read<QByteArray>());
        case Tag::Count:
            return std::int64_t{read<qint64>()};
        case Tag::Amount:
            return Money{read<qint64>(),
                         Currency::parse(read<QByteArray>().toStdString()).value_or(Currency())};
        case Tag::Time:
            return Moment(Duration(read<qint64>()));
        case Tag::Blank:
            break;
        }
        return {};
    }

    const TableExport& m_target;
    QTemporaryFile m_file;
    QDataStream m_stream;
    std::vector<Contents> m_contents; ///< Two to a column: its values, then its captions.
    std::int64_t m_rows = 0;
};

} // namespace

std::int64_t exportPages(const TableExport& target, const RowPages& readPage,
                         const Cancellation& cancellation, const Progress& progress) {
    const auto writer = makeFileWriter(target.path, target.zone, cancellation);
    Spool spool(target);
    PageRequest request{.limit = rowsPerPage};
    do {
        cancellation.check();
        const Page<TableRow> page = readPage(request);
        for (const TableRow& row : page.rows) {
            spool.add(row);
        }
        progress(fill("Read %1 so far", counted(spool.rows(), "row")));
        request.after = page.next;
    } while (request.after);
    spool.writeTo(*writer, progress);
    progress("Finishing the file");
    writer->commit();
    return spool.rows();
}

std::int64_t exportList(Session& session, const TableExport& target, const PageReader& reader,
                        const Progress& progress) {
    const auto readPage = [&](const PageRequest& request) {
        auto page = reader(session, request);
        if (!page) {
            throw Failure(FailureKind::Busy,
                          "The list is still being prepared. Export it once it has loaded.");
        }
        return std::move(*page);
    };
    return exportPages(target, readPage, session.cancellation(), progress);
}

std::int64_t exportRows(const TableExport& target, const std::vector<TableRow>& rows,
                        const Cancellation& cancellation) {
    return exportPages(target, [&](const PageRequest&) { return Page<TableRow>{rows}; }, cancellation);
}

} // namespace chargeonce
