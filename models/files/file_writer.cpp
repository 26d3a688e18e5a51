#include "models/files/file_writer.h"

#include "models/core/private_file.h"
#include "models/core/text.h"
#include "models/files/xlsx_writer.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <csv.h>

namespace chargeonce {
namespace {

class CsvWriter : public FileWriter {
public:
    CsvWriter(const QString& path, const QTimeZone& zone, const Cancellation& cancellation)
        : m_file(path), m_zone(zone), m_cancellation(cancellation) {}

    void startTable(const QString& /*title*/, const std::vector<FileColumn>& columns) override {
        m_file.write("\xEF\xBB\xBF"); // Without this mark, Excel does not read it as UTF-8.
        FileRow headings;
        for (const FileColumn& column : columns) {
            headings.emplace_back(column.heading(m_zone));
        }
        addRow(headings);
    }

    void addRow(const FileRow& row) override {
        m_cancellation.check();
        QByteArrayList fields;
        for (const FileValue& value : row) {
            fields.append(std::visit([this](const auto& each) { return field(each); }, value));
        }
        m_file.write(fields.join(',').append("\r\n"));
    }

    void commit() override { m_file.commit(); }

private:
    static QByteArray field(std::monostate /*blank*/) { return {}; }
    static QByteArray field(std::int64_t count) { return QByteArray::number(qint64{count}); }
    static QByteArray field(Money money) { return decimalText(money); }
    static QByteArray field(QDate day) { return day.toString(Qt::ISODate).toLatin1(); }
    QByteArray field(Moment moment) const {
        const QDateTime local = toDateTime(moment, m_zone);
        return field(local.date()) + ' ' + local.time().toString(Qt::ISODate).toLatin1();
    }
    static QByteArray field(const QString& text) {
        if (text.isEmpty()) {
            return {};
        }
        const QByteArray bytes = asInertText(text).toUtf8();
        QByteArray quoted(2 * bytes.size() + 2, Qt::Uninitialized);
        quoted.resize(
            static_cast<qsizetype>(csv_write(quoted.data(), quoted.size(), bytes.data(), bytes.size())));
        return quoted;
    }

    PrivateFile m_file;
    QTimeZone m_zone;
    const Cancellation& m_cancellation;
};

class JsonWriter : public FileWriter {
public:
    JsonWriter(const QString& path, const QJsonObject& head, const Cancellation& cancellation)
        : m_file(path), m_cancellation(cancellation), m_beforeTable(head.isEmpty() ? "" : ",") {
        m_file.write(QJsonDocument(head).toJson().trimmed().chopped(1).trimmed());
    }

    void startTable(const QString& title, const std::vector<FileColumn>& columns) override {
        m_file.write(std::exchange(m_beforeTable, "\n    ],") + "\n    \"" + keyOf(title) + "\": [");
        m_beforeRow = "\n";
        m_keys.clear();
        for (const FileColumn& column : columns) {
            const QByteArray wanted =
                keyOf(column.title) + (column.kind == ValueKind::Amount ? "_minor" : "");
            m_keys.append(m_keys.contains(wanted) ? wanted + '_' + QByteArray::number(m_keys.size() + 1)
                                                  : wanted);
        }
    }

    void addRow(const FileRow& row) override {
        m_cancellation.check();
        QByteArrayList members;
        for (const FileValue& value : row) {
            members.append('"' + m_keys.at(members.size()) +
                           "\": " + std::visit([](const auto& each) { return json(each); }, value));
        }
        m_file.write(std::exchange(m_beforeRow, ",\n") + "        {" + members.join(", ") + '}');
    }

    void commit() override {
        m_file.write(m_keys.isEmpty() ? "\n}\n" : "\n    ]\n}\n");
        m_file.commit();
    }

private:
    static QByteArray keyOf(const QString& title) {
        static const QRegularExpression gap("[^a-z0-9]+");
        return title.toLower().remove(u'-').split(gap, Qt::SkipEmptyParts).join(u'_').toLatin1();
    }

    static QByteArray json(std::monostate /*blank*/) { return "null"; }
    static QByteArray json(std::int64_t count) { return QByteArray::number(qint64{count}); }
    static QByteArray json(Money money) { return json(money.minor); }
    static QByteArray json(QDate day) { return json(day.toString(Qt::ISODate)); }
    static QByteArray json(Moment moment) { return json(isoText(moment)); }
    static QByteArray json(const QString& text) {
        return text.isEmpty()
                   ? "null"
                   : QJsonDocument(QJsonArray{text}).toJson(QJsonDocument::Compact).mid(1).chopped(1);
    }

    PrivateFile m_file;
    const Cancellation& m_cancellation;
    QByteArrayList m_keys;
    QByteArray m_beforeTable;
    QByteArray m_beforeRow;
};

} // namespace

QString FileColumn::heading(const QTimeZone& zone) const {
    return kind == ValueKind::Time ? fill("%1 (%2)", title, QString::fromUtf8(zone.id())) : title;
}

std::unique_ptr<FileWriter> makeFileWriter(const QString& path, const QTimeZone& zone,
                                           const Cancellation& cancellation) {
    const FileFormat format = formatToWrite(path, tableFormats);
    if (format == FileFormat::Xlsx) {
        return std::make_unique<XlsxWriter>(path, zone, cancellation);
    }
    if (format == FileFormat::Csv) {
        return std::make_unique<CsvWriter>(path, zone, cancellation);
    }
    return makeJsonWriter(path, {}, cancellation);
}

std::unique_ptr<FileWriter> makeJsonWriter(const QString& path, const QJsonObject& head,
                                           const Cancellation& cancellation) {
    return std::make_unique<JsonWriter>(path, head, cancellation);
}

QByteArray decimalText(Money money) {
    return (money.minor < 0 ? "-" : "") + QByteArray::number(qint64{std::abs(money.minor / 100)}) + '.' +
           QByteArray::number(qint64{std::abs(money.minor % 100)}).rightJustified(2, '0');
}

QString asInertText(const QString& text) {
    const QStringView visible = QStringView(text).trimmed();
    return !visible.isEmpty() && QStringView(u"=+-@\"").contains(visible.front()) ? u'\'' + text : text;
}

} // namespace chargeonce
