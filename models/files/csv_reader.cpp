#include "models/core/failure.h"
#include "models/files/sheet_reader.h"

#include <QFile>
#include <QStringDecoder>

#include <csv.h>

#include <deque>

namespace chargeonce {
namespace {

constexpr qint64 chunkBytes = 16'384; // Few enough rows to stay in the processor's cache.
constexpr std::int64_t maxRowBytes = 1'000'000;

class CsvReader : public SheetReader {
public:
    CsvReader(const QString& path, char separator, const Cancellation& cancellation)
        : m_file(path), m_cancellation(cancellation) {
        if (!m_file.open(QFile::ReadOnly)) {
            throw Failure(FailureKind::Invalid, m_file.errorString() + u'.');
        }
        m_decoder = QStringDecoder(
            QStringConverter::encodingForData(m_file.peek(4)).value_or(QStringConverter::Utf8));
        // Unless it is strict, a quote that is never closed swallows the rows below it.
        csv_init(&m_parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
        csv_set_delim(&m_parser, static_cast<unsigned char>(separator));
    }
    ~CsvReader() override { csv_free(&m_parser); }
    Q_DISABLE_COPY_MOVE(CsvReader)

    std::optional<SheetRow> next() override {
        while (m_ready.empty() && !m_isOver && m_problem.isEmpty()) {
            parseChunk();
        }
        if (!m_ready.empty()) {
            SheetRow row = std::move(m_ready.front());
            m_ready.pop_front();
            return row;
        }
        if (!m_problem.isEmpty()) {
            throw Failure(FailureKind::Invalid, fill("Row %1 %2", m_rowsSeen + 1, m_problem));
        }
        return std::nullopt;
    }

private:
    void parseChunk() {
        m_cancellation.check();
        const QByteArray bytes = m_file.read(chunkBytes);
        const QByteArray text = QString(m_decoder(bytes)).toUtf8();
        const auto size = static_cast<std::size_t>(text.size());
        m_isOver = bytes.isEmpty();
        m_bytesInRow += text.size();
        const bool isParsed = m_isOver
                                  ? csv_fini(&m_parser, addCell, endRow, this) == 0
                                  : csv_parse(&m_parser, text.data(), size, addCell, endRow, this) == size;
        if (m_file.error() != QFile::NoError) {
            m_problem = fill("could not be read: %1.", m_file.errorString());
        } else if (!isParsed) {
            m_problem = "has a quotation mark that is out of place or never closed. Correct it, or export "
                        "the transactions again.";
        } else if (m_bytesInRow > maxRowBytes) {
            m_problem =
                "is longer than 1 MB, the limit. Look there for a quotation mark that is never closed.";
        }
    }

    static void addCell(void* bytes, std::size_t size, void* reader) {
        static_cast<CsvReader*>(reader)->m_cells.push_back(
            {toText(std::string_view(static_cast<const char*>(bytes), size)).trimmed()});
    }

    static void endRow(int ending, void* reader) {
        auto& self = *static_cast<CsvReader*>(reader);
        const bool finishesCrLf = std::exchange(self.m_lastEnding, ending) == '\r' && ending == '\n';
        self.m_bytesInRow = 0;
        if (self.m_cells.empty()) {
            self.m_rowsSeen += finishesCrLf ? 0 : 1;
            return;
        }
        self.m_ready.push_back({++self.m_rowsSeen, std::exchange(self.m_cells, {})});
        self.m_cells.reserve(self.m_ready.back().cells.size());
    }

    QFile m_file;
    const Cancellation& m_cancellation;
    QStringDecoder m_decoder;
    csv_parser m_parser{};
    std::vector<SheetCell> m_cells;
    std::deque<SheetRow> m_ready;
    std::int64_t m_rowsSeen = 0;
    std::int64_t m_bytesInRow = 0;
    int m_lastEnding = 0;
    bool m_isOver = false;
    QString m_problem; ///< Held back until the rows above it have been taken.
};

} // namespace

std::vector<Sheet> csvSheets(const QString& path, const Cancellation& cancellation) {
    std::vector<Sheet> sheets;
    for (const char separator : {',', ';', '\t', '|'}) {
        sheets.push_back({.separator = separator, .open = [path, separator, &cancellation] {
                              return std::make_unique<CsvReader>(path, separator, cancellation);
                          }});
    }
    return sheets;
}

} // namespace chargeonce
