#include "models/core/failure.h"
#include "models/files/sheet_reader.h"

#include <QDir>
#include <QRegularExpression>
#include <QXmlStreamReader>

#include <unzip.h>

#include <map>

namespace chargeonce {
namespace {

constexpr std::int64_t maxSharedTextBytes = 500'000'000;
constexpr std::int64_t maxBytesBetweenTags = 1'000'000;
constexpr std::size_t maxColumns = 16'384;
constexpr std::size_t maxSheets = 1000;

[[noreturn]] void failAsDamaged(const QString& cause) {
    throw Failure(
        FailureKind::Invalid,
        fill("It is not a whole XLSX workbook: %1. Download it again, or save it as XLSX or CSV.", cause));
}

/// One XML file in the workbook's archive, unpacked as it is read.
class Part : public QIODevice {
public:
    Part(const QString& path, const QString& name, const Cancellation& cancellation,
         std::int64_t maxBytes = maxSheetBytes)
        : m_zip(unzOpen64(QFile::encodeName(path).constData()), unzClose), m_name(name),
          m_cancellation(cancellation) {
        constexpr int ignoringCase = 2;
        unz_file_info64 entry{};
        if (!m_zip || unzLocateFile(m_zip.get(), name.toUtf8().constData(), ignoringCase) != UNZ_OK ||
            unzGetCurrentFileInfo64(m_zip.get(), &entry, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
            unzOpenCurrentFile(m_zip.get()) != UNZ_OK) {
            failAsDamaged(name + " is missing");
        }
        // minizip stops at the size that the archive states.
        if (std::cmp_greater(entry.uncompressed_size, maxBytes)) {
            throw Failure(FailureKind::Invalid,
                          fill("Its part %1 unpacks to more than %2 MB, the limit. Export a shorter period.",
                               name, maxBytes / 1'000'000));
        }
        QIODevice::open(ReadOnly);
        m_xml.setDevice(this);
    }

    bool isSequential() const override { return true; }

    /// Moves to the next opening tag, or gives false at the closing tag `parent` or at the end.
    bool nextTag(QStringView parent = {}) {
        while (!m_xml.atEnd()) {
            m_bytesSinceTag = 0;
            const auto token = m_xml.readNext();
            if (token == QXmlStreamReader::StartElement) {
                m_cancellation.check();
                return true;
            }
            if (token == QXmlStreamReader::EndElement && m_xml.name() == parent) {
                return false;
            }
        }
        // Closing is what checks the checksum.
        if (m_xml.hasError() || unzCloseCurrentFile(m_zip.get()) == UNZ_CRCERROR) {
            failAsDamaged(m_name + " is damaged");
        }
        return false;
    }

    bool isAt(QStringView tag) const { return m_xml.name() == tag; }
    QString text() { return m_xml.readElementText(); }

    /// By its name without a namespace, which differs between strict and ordinary workbooks.
    QString attribute(QStringView name) const {
        for (const QXmlStreamAttribute& each : m_xml.attributes()) {
            if (each.name() == name) {
                return each.value().toString();
            }
        }
        return {};
    }

    /// The value inside `parent`, with its differently formatted runs joined.
    QString valueWithin(QStringView parent) {
        QString value;
        while (nextTag(parent)) {
            if (isAt(u"t") || isAt(u"v")) {
                value += text();
            } else if (isAt(u"rPh")) { // A guide to pronunciation.
                m_xml.skipCurrentElement();
            }
        }
        return unescaped(std::move(value)).trimmed();
    }

protected:
    qint64 readData(char* data, qint64 size) override {
        const int count = unzReadCurrentFile(m_zip.get(), data, static_cast<unsigned>(size));
        m_bytesSinceTag += count;
        return m_bytesSinceTag > maxBytesBetweenTags ? -1 : std::max(count, -1);
    }
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

private:
    /// What XML cannot hold is written "_x000D_".
    static QString unescaped(QString text) {
        static const QRegularExpression escape("_x([0-9A-Fa-f]{4})_");
        QRegularExpressionMatch* const none = nullptr;
        for (qsizetype at = text.contains(u"_x") ? text.indexOf(escape, 0, none) : -1; at >= 0;
             at = text.indexOf(escape, at + 1, none)) {
            text.replace(at, 7, QChar(text.mid(at + 2, 4).toUShort(nullptr, 16)));
        }
        return text;
    }

    std::unique_ptr<void, decltype(&unzClose)> m_zip;
    QString m_name;
    const Cancellation& m_cancellation;
    QXmlStreamReader m_xml;
    std::int64_t m_bytesSinceTag = 0;
};

/// "AB12" is in column 27, counting from 0.
std::size_t columnOf(const QString& address) {
    std::size_t column = 0;
    for (const QChar letter : QStringView(address).left(4)) {
        if (letter >= u'A' && letter <= u'Z') {
            column = column * 26 + (letter.unicode() - u'A' + 1);
        }
    }
    return column - 1;
}

class XlsxReader : public SheetReader {
public:
    XlsxReader(const QString& path, const QString& part, QStringList sharedTexts,
               const Cancellation& cancellation)
        : m_part(path, part, cancellation), m_sharedTexts(std::move(sharedTexts)) {}

    std::optional<SheetRow> next() override {
        while (m_part.nextTag()) {
            if (m_part.isAt(u"row")) {
                m_rowNumber = std::max<std::int64_t>(m_part.attribute(u"r").toInt(), m_rowNumber + 1);
                return readRow();
            }
        }
        return std::nullopt;
    }

private:
    SheetRow readRow() {
        SheetRow row{m_rowNumber};
        while (m_part.nextTag(u"row")) {
            if (!m_part.isAt(u"c")) {
                continue;
            }
            const QString address = m_part.attribute(u"r");
            const std::size_t column = address.isEmpty() ? row.cells.size() : columnOf(address);
            if (column >= maxColumns || column < row.cells.size()) {
                failAsDamaged(fill("row %1 has a cell out of place", m_rowNumber));
            }
            row.cells.resize(column);
            row.cells.push_back(readCell());
        }
        return row;
    }

    SheetCell readCell() {
        const QString type = m_part.attribute(u"t");
        const QString value = m_part.valueWithin(u"c");
        if (value.isEmpty()) {
            return {};
        }
        if (type == u"b") {
            return {value == u"0" ? "FALSE" : "TRUE"};
        }
        if (type != u"s") {
            return {value, type.isEmpty() || type == u"n"};
        }
        bool isNumber = false;
        const qsizetype position = value.toUInt(&isNumber);
        if (!isNumber || position >= m_sharedTexts.size()) {
            failAsDamaged(fill("row %1 refers to text that is missing", m_rowNumber));
        }
        return {m_sharedTexts.at(position)};
    }

    Part m_part;
    QStringList m_sharedTexts;
    std::int64_t m_rowNumber = 0;
};

} // namespace

std::vector<Sheet> xlsxSheets(const QString& path, const Cancellation& cancellation) {
    std::map<QString, QString> partsById;
    QStringList sharedTexts;
    for (Part links(path, "xl/_rels/workbook.xml.rels", cancellation, maxBytesBetweenTags);
         links.nextTag();) {
        const QString target = QDir::cleanPath(QDir("/xl").filePath(links.attribute(u"Target"))).mid(1);
        if (links.attribute(u"Type").endsWith(u"/worksheet")) {
            partsById[links.attribute(u"Id")] = target;
        } else if (links.attribute(u"Type").endsWith(u"/sharedStrings") && sharedTexts.isEmpty()) {
            for (Part texts(path, target, cancellation, maxSharedTextBytes); texts.nextTag();) {
                if (texts.isAt(u"si")) {
                    sharedTexts.append(texts.valueWithin(u"si"));
                }
            }
        }
    }
    std::vector<Sheet> sheets;
    bool countsDaysFrom1904 = false;
    for (Part book(path, "xl/workbook.xml", cancellation); book.nextTag() && sheets.size() < maxSheets;) {
        if (const QString flag = book.attribute(u"date1904"); flag == u"1" || flag == u"true") {
            countsDaysFrom1904 = true;
        }
        const auto part = partsById.find(book.attribute(u"id"));
        if (book.isAt(u"sheet") && part != partsById.end()) {
            sheets.push_back({.name = book.attribute(u"name"),
                              .countsDaysFrom1904 = countsDaysFrom1904,
                              .open = [path, name = part->second, sharedTexts, &cancellation] {
                                  return std::make_unique<XlsxReader>(path, name, sharedTexts, cancellation);
                              }});
        }
    }
    return sheets;
}

} // namespace chargeonce
