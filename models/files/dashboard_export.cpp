#include "models/files/dashboard_export.h"

#include "models/core/failure.h"
#include "models/files/export_cells.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QRegularExpression>
#include <QtEndian>

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <span>

namespace chargeonce {
namespace {

using Column = ExportColumn;

constexpr std::int64_t maxTransactions = 5'000'000;
constexpr std::int64_t rowsPerReport = 25'000;

/// The rows that one remark is about.
class Tally {
public:
    void add(std::int64_t row) {
        if (++m_count <= 5) {
            m_first.append(toText(row));
        }
    }
    std::int64_t count() const { return m_count; }

    /// Adds `sentence`, with "row 7" or "rows 7, 9 and 3 more" for its %1, unless there are none.
    void remark(QStringList& remarks, const QString& sentence) const {
        const std::int64_t others = m_count - m_first.size();
        if (m_count > 0) {
            remarks.append(fill(sentence, (m_count > 1 ? "rows " : "row ") + m_first.join(", ") +
                                              (others > 0 ? fill(" and %1 more", others) : QString())));
        }
    }

private:
    std::int64_t m_count = 0;
    QStringList m_first;
};

TransactionId standInFor(const Reference& reference) {
    const QByteArray hash = QCryptographicHash::hash(reference.text().toUtf8(), QCryptographicHash::Sha1);
    // Far above Paystack's ids, and still a positive number to a database.
    return TransactionId{(qFromBigEndian<quint64>(hash.constData()) >> 2U) | (1ULL << 62U)};
}

std::size_t fingerprintOf(const Charge& charge) {
    return qHashMulti(0, charge.reference.text(), charge.status, charge.amount.minor,
                      charge.amount.currency.code(), charge.feesMinor.value_or(-1),
                      charge.requestedMinor.value_or(-1), charge.happenedAt().time_since_epoch().count(),
                      charge.email.text());
}

class ExportReader {
public:
    ExportReader(const DashboardExport& file, const Cancellation& cancellation)
        : m_file(file), m_layout(findExportLayout(file.path, cancellation)), m_cells(m_layout, file.zone) {}

    ExportSummary read(const std::function<void(ExportedCharge)>& take, const Progress& progress) {
        for (const std::int64_t row : m_layout.titleRows) {
            m_asides.add(row);
        }
        m_layout.forEachRow([&](const SheetRow& row) {
            if (!statusOf(row) && isNoTransaction(row)) {
                m_asides.add(row.number);
            } else if (ExportedCharge read = readRow(row); isRepeat(read)) {
                m_repeats.add(row.number);
            } else {
                count(read);
                take(std::move(read));
                if (m_summary.charges % rowsPerReport == 0) {
                    progress(fill("Reading the file: %1 so far", counted(m_summary.charges, "transaction")));
                }
            }
            return true;
        });
        requireWholeLastRow();
        m_cells.requireConsistency();
        describeLimits();
        describeReading();
        return m_summary;
    }

    void skim(const std::function<bool(const ExportedCharge&)>& take) {
        m_layout.forEachRow([&](const SheetRow& row) { return !statusOf(row) || take(readRow(row)); });
    }

private:
    struct Seen {
        std::int64_t row = 0;
        std::size_t fingerprint = 0;
        std::optional<TransactionId> id;
    };

    const QString& text(const SheetRow& row, Column column) const { return m_layout.cell(row, column).text; }

    /// A totals line, a footnote, or the header again where two exports were joined.
    bool isNoTransaction(const SheetRow& row) const {
        const auto isHeading = [&](Column column) {
            return keywordOf(text(row, column)) == keywordOf(text(m_layout.header, column));
        };
        const QString& status = text(row, Column::Status);
        if (status.size() == text(m_layout.header, Column::Status).size() && isHeading(Column::Status)) {
            return std::ranges::all_of(namesOf(Column{}), isHeading, &EnumName<Column>::value);
        }
        static const QRegularExpression total(R"(^(grand |sub-? ?)?(totals?|sum):?$)",
                                              QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression footnote(R"(^\pL+:? [^;,\t|]+(,[^;,\t|]+)?$)");
        const auto isFilled = [](const SheetCell& cell) { return !cell.text.isEmpty(); };
        const auto isTotal = [](const SheetCell& cell) { return cell.text.contains(total); };
        if (!status.isEmpty() && !status.contains(total)) {
            return false;
        }
        if (std::ranges::count_if(row.cells, isFilled) == 1) {
            const SheetCell& only = *std::ranges::find_if(row.cells, isFilled);
            const WrittenTime time = readTime(only, m_file.zone, false);
            return isTotal(only) || (only.text.contains(footnote) && !time.dayFirst && !time.monthFirst);
        }
        const QString& date = text(row, m_layout.has(Column::Date) ? Column::Date : Column::PaidAt);
        return (date.isEmpty() || date.contains(total)) && std::ranges::any_of(row.cells, isTotal);
    }

    /// Some programs drop the empty cells that end a row. A last row that alone is short was cut off, perhaps
    /// inside its amount.
    void requireWholeLastRow() const {
        if (m_firstShortRow > 0 && m_firstShortRow == m_lastRow) {
            throw Failure(
                FailureKind::Invalid,
                fill(
                    "Row %1 ends before the header does, so the file seems to be cut off. Download it again.",
                    m_lastRow));
        }
    }

    void checkWidth(const SheetRow& row) {
        const std::size_t width = m_layout.header.cells.size();
        m_lastRow = row.number;
        if (m_layout.sheet.separator != 0 && m_firstShortRow == 0 && row.cells.size() < width &&
            !m_layout.header.cells.back().text.isEmpty()) {
            m_firstShortRow = row.number;
        }
        const auto beyond = std::span(row.cells).subspan(std::min(width, row.cells.size()));
        if (m_layout.sheet.separator != 0 &&
            !std::ranges::all_of(beyond, &QString::isEmpty, &SheetCell::text)) {
            throw Failure(FailureKind::Invalid,
                          fill("Row %1 has %2 cells and the header has %3. Put quotation marks around any "
                               "value that contains the separator.",
                               row.number, row.cells.size(), width));
        }
    }

    /// Text that charges are matched by, so that one wrong letter matters.
    QString exactText(const SheetRow& row, Column column) const {
        if (text(row, column).contains(QChar::ReplacementCharacter)) {
            m_cells.refuse(row, column, "is not Unicode text. Save the file as \"CSV UTF-8\" or XLSX.");
        }
        return readLiteral(m_layout.cell(row, column));
    }

    void readIdentity(const SheetRow& row, ExportedCharge& read) const {
        const bool isReferenceRounded = isRounded(m_layout.cell(row, Column::Reference));
        if (!isReferenceRounded) {
            read.charge.reference = Reference(exactText(row, Column::Reference));
        }
        const SheetCell& id = m_layout.cell(row, Column::Id);
        read.hasId = !id.text.isEmpty() && !isRounded(id);
        if (read.hasId) {
            const auto number = readTransactionId(id);
            if (!number) {
                m_cells.refuse(row, Column::Id, "is not a whole number. Correct it.");
            }
            read.charge.id = *number;
        } else if (!read.charge.reference.isEmpty()) {
            read.charge.id = standInFor(read.charge.reference);
        } else {
            m_cells.refuse(
                row, isReferenceRounded || !m_layout.has(Column::Id) ? Column::Reference : Column::Id,
                "a spreadsheet has rounded, and no other reference or id names the transaction. Use "
                "the file as the dashboard gave it, without saving it from a spreadsheet.");
        }
    }

    /// Rows repeat their neighbours' status and currency, so each is read only when it changes.
    const std::optional<QString>& statusOf(const SheetRow& row) {
        if (const QString& written = text(row, Column::Status); written != m_status.first) {
            m_status = {written, readStatus(written)};
        }
        return m_status.second;
    }

    std::optional<Currency> currencyOf(const SheetRow& row) {
        if (const QString& written = text(row, Column::Currency); written != m_currency.first) {
            m_currency = {written, readCurrency(written)};
        }
        return m_currency.second;
    }

    void readMoney(const SheetRow& row, Charge& charge) {
        std::optional<Currency> currency = m_layout.currency;
        if (m_layout.has(Column::Currency)) {
            currency = currencyOf(row);
            if (!currency && !text(row, Column::Currency).isEmpty()) {
                m_cells.refuse(row, Column::Currency, "is not a currency. Write its code, such as NGN.");
            }
        }
        const auto ifWritten = [&](Column column) {
            const QString& written = text(row, column);
            return written.isEmpty() || written == u"-"
                       ? std::nullopt
                       : std::optional(m_cells.amount(row, column, currency));
        };
        charge.amount.minor = charge.tookMoney() ? m_cells.amount(row, Column::Amount, currency)
                                                 : ifWritten(Column::Amount).value_or(0);
        charge.feesMinor = ifWritten(Column::Fees);
        charge.requestedMinor = ifWritten(Column::Requested);
        if (!currency && charge.tookMoney() && m_layout.has(Column::Currency)) {
            m_cells.refuse(row, Column::Currency, {});
        }
        m_isCurrencyAssumed = m_isCurrencyAssumed || (!currency && charge.tookMoney());
        charge.amount.currency = currency.value_or(m_file.defaultCurrency);
    }

    ExportedCharge readRow(const SheetRow& row) {
        checkWidth(row);
        ExportedCharge read{.row = row.number};
        Charge& charge = read.charge;
        readIdentity(row, read);
        const std::optional<QString>& status = statusOf(row);
        if (!status) {
            m_cells.refuse(
                row, Column::Status,
                "does not say whether it took money. Write success, reversed, failed, abandoned or pending.");
        }
        charge.status = *status;
        readMoney(row, charge);
        const bool hasDate = m_layout.has(Column::Date);
        if (hasDate || charge.tookMoney() || !text(row, Column::PaidAt).isEmpty()) {
            charge.createdAt = m_cells.time(row, hasDate ? Column::Date : Column::PaidAt);
        }
        if (charge.tookMoney()) {
            charge.paidAt =
                text(row, Column::PaidAt).isEmpty() ? charge.createdAt : m_cells.time(row, Column::PaidAt);
        }
        charge.email = normalEmail(exactText(row, Column::Email));
        charge.customerName = text(row, Column::Name);
        charge.channel = text(row, Column::Channel).toLower().replace(u' ', u'_');
        charge.cardBrand = text(row, Column::CardType);
        charge.gatewayResponse = text(row, Column::GatewayResponse);
        return read;
    }

    bool isRepeat(ExportedCharge& read) {
        Charge& charge = read.charge;
        Seen now{read.row, fingerprintOf(charge), read.hasId ? std::optional(charge.id) : std::nullopt};
        const auto requireSame = [&](const Seen& before, const QString& name) {
            if (before.fingerprint != now.fingerprint || (before.id && now.id && before.id != now.id)) {
                throw Failure(
                    FailureKind::Invalid,
                    fill("Rows %1 and %2 have the same %3 but differ. Remove the one that is wrong, "
                         "or export the transactions again.",
                         before.row, now.row, name));
            }
            return true;
        };
        if (const auto before = m_byReference.find(charge.reference.text()); before != m_byReference.end()) {
            return requireSame(*before->second, fill("reference, %1,", charge.reference));
        }
        if (const auto before = m_byId.find(charge.id); before != m_byId.end()) {
            // 4.1E+09 becomes 4100000000 once it has been opened and saved again.
            if (static_cast<quint64>(charge.id) % 10'000 != 0) {
                return requireSame(*before->second, fill("transaction id, %1,", charge.id));
            }
            if (charge.reference.isEmpty()) {
                return requireSame(*before->second,
                                   fill("transaction id, %1, which looks rounded,", charge.id));
            }
            read.hasId = false;
            charge.id = standInFor(charge.reference);
        }
        const Seen* seen = &m_seen.emplace_back(now);
        m_byId.emplace(charge.id, seen);
        if (!charge.reference.isEmpty()) {
            m_byReference.emplace(charge.reference.text(), seen);
        }
        return false;
    }

    void count(const ExportedCharge& read) {
        if (++m_summary.charges > maxTransactions) {
            throw Failure(FailureKind::Invalid,
                          fill("It has more than %1, the limit. Export a shorter period.",
                               counted(maxTransactions, "transaction")));
        }
        const Charge& charge = read.charge;
        if (const Moment at = charge.happenedAt(); at != Moment()) {
            const Period span = m_summary.span.value_or(Period{at, at});
            m_summary.span = {std::min(span.from, at), std::max(span.to, at + 1us)};
        }
        if (charge.customerName.contains(QChar::ReplacementCharacter)) {
            m_garbled.add(read.row);
        }
        if (charge.tookMoney()) {
            m_summary.hasReferences = m_summary.hasReferences && !charge.reference.isEmpty();
            m_summary.hasEmails = m_summary.hasEmails && !charge.email.isEmpty();
            if (!charge.feesMinor) {
                m_withoutFees.add(read.row);
            }
        }
    }

    void describeLimits() {
        QStringList& limits = m_summary.notChecked;
        m_summary.hasFees = m_withoutFees.count() == 0;
        limits = {
            "Refunds and disputes: an export does not list them.",
            "Settlements: an export does not list them.",
            "Order ids in metadata, subscription plans and card signatures: an export does not hold them."};
        m_withoutFees.remark(limits, m_layout.has(Column::Fees) ? "Fees: the file has none for %1."
                                                                : "Fees: the file has no such column (%1).");
        if (!m_layout.has(Column::Fees)) {
            limits.append("Fees that customers bore: the file has no fees, so they look like "
                          "overpayments.");
        }
        if (!m_summary.hasEmails) {
            limits.append("Possible duplicates among the rows that have no customer's e-mail address.");
        }
        if (m_cells.lacksTimesOfDay()) {
            limits.append("How close together charges were: the file has dates without a time of day.");
        }
        for (const QString& sheet : m_layout.unreadSheets) {
            m_summary.unread.append(
                fill("The sheet \"%1\" of the file: put its rows on the first one.", sheet));
        }
    }

    void describeReading() {
        QStringList& notes = m_summary.notes;
        m_summary.zone = m_file.zone;
        m_summary.repeatedRows = m_repeats.count();
        m_repeats.remark(notes, "Repeats of an earlier row, counted once: %1.");
        m_asides.remark(notes, "Left out as a total, a heading or a footnote: %1.");
        m_garbled.remark(notes, "The file is not Unicode, so letters are missing from the names in %1.");
        if (!m_layout.unreadSheets.isEmpty()) {
            notes.append(fill("Of its sheets of transactions, only \"%1\" was read.", m_layout.sheet.name));
        }
        if (m_isCurrencyAssumed) {
            notes.append(
                fill("Amounts that name no currency were read as %1.", m_file.defaultCurrency.code()));
        }
    }

    const DashboardExport& m_file;
    ExportLayout m_layout;
    ExportCells m_cells;
    ExportSummary m_summary;
    std::deque<Seen> m_seen;
    boost::unordered_flat_map<TransactionId, const Seen*> m_byId;
    boost::unordered_flat_map<QString, const Seen*, std::hash<QString>> m_byReference;
    std::pair<QString, std::optional<QString>> m_status;
    std::pair<QString, std::optional<Currency>> m_currency;
    Tally m_repeats;
    Tally m_asides;
    Tally m_garbled;
    Tally m_withoutFees;
    std::int64_t m_lastRow = 0;
    std::int64_t m_firstShortRow = 0;
    bool m_isCurrencyAssumed = false;
};

} // namespace

ExportSummary readDashboardExport(const DashboardExport& file,
                                  const std::function<void(ExportedCharge)>& take,
                                  const Cancellation& cancellation, const Progress& progress) {
    bool isTaking = false; // A failure of the caller's is not about the file.
    const auto summary = attempt([&] {
        return ExportReader(file, cancellation)
            .read(
                [&](ExportedCharge charge) {
                    isTaking = true;
                    take(std::move(charge));
                    isTaking = false;
                },
                progress);
    });
    if (summary) {
        return *summary;
    }
    const Failure& failure = summary.error();
    if (isTaking || failure.kind() != FailureKind::Invalid) {
        throw Failure(failure);
    }
    throw Failure(FailureKind::Invalid,
                  fill("Cannot read %1. %2", QFileInfo(file.path).fileName(), failure.message()));
}

void skimDashboardExport(const DashboardExport& file, const std::function<bool(const ExportedCharge&)>& take,
                         const Cancellation& cancellation) {
    const auto skimmed = attempt([&] { ExportReader(file, cancellation).skim(take); });
    if (!skimmed && skimmed.error().kind() != FailureKind::Invalid) {
        throw Failure(skimmed.error());
    }
}

} // namespace chargeonce
