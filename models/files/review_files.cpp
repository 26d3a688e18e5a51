#include "models/files/review_files.h"

#include "models/files/review_json.h"
#include "models/files/review_summary.h"
#include "models/files/xlsx_writer.h"
#include "models/reconcile/reconciliation.h"

namespace chargeonce {
namespace {

using enum ValueKind;

constexpr std::int64_t rowsPerReport = 10'000;

constexpr std::size_t noteColumn = 14;

std::vector<FileColumn> rowColumns() {
    return {{"Group", Text, 22},           {"Record", Text, 7},          {"Paid", Time, 20},
            {"Reference", Text, 26},       {"Transaction ID", Text, 14}, {"Orders", Text, 12},
            {"Customer", Text, 30},        {"Name", Text, 22},           {"Currency", Text, 4},
            {"Amount", Amount, 14},        {"Fees", Amount, 11},         {"Refunded", Amount, 12},
            {"Lost disputes", Amount, 12}, {"Net", Amount, 14},          {"Note", Text, 70},
            {"Explanation", Text, 40},     {"Explained by", Text, 14},   {"Explained", Time, 20},
            {"Split shares", Amount, 12}};
}

class ReviewWriter {
public:
    ReviewWriter(const Reconciliation& review, FileWriter& writer, FileFormat format,
                 const Progress& progress)
        : m_review(review), m_writer(writer), m_format(format), m_progress(progress) {}

    void addEveryRow() {
        m_writer.startTable("Rows", rowColumns());
        addRows({});
        // A CSV has no summary to say it in.
        for (const QString& sentence : m_review.notChecked + m_review.notes) {
            FileRow cells(rowColumns().size());
            cells[0] = codeOf(Group::NotChecked);
            cells[1] = QString("note");
            cells[noteColumn] = sentence;
            m_writer.addRow(cells);
        }
    }

    void addTables() {
        m_writer.startTable("Exceptions", rowColumns());
        addRows({.exceptionsOnly = true});
        m_writer.startTable("Matched", rowColumns());
        addRows({.group = Group::Matched});
        const auto isOther = [](Group group) { return !isException(group) && group != Group::Matched; };
        if (m_format == FileFormat::Json ||
            std::ranges::any_of(m_review.groups, isOther, &GroupTotal::group)) {
            m_writer.startTable("Timing and other", rowColumns());
            for (const auto& name : namesOf(Group{})) {
                if (isOther(name.value)) {
                    addRows({.group = name.value});
                }
            }
        }
        addPayouts();
        addChanges();
    }

private:
    FileRow cellsOf(const ReviewRow& row) const {
        const auto deduction = [&](Money money) {
            return row.isCharge && !m_review.isUnlisted(money) ? FileValue(money) : FileValue();
        };
        const auto& remark = row.explanation;
        return {m_format == FileFormat::Xlsx ? labelOf(row.group) : codeOf(row.group),
                QString(row.isCharge ? "charge" : "order"),
                row.at,
                row.reference.text(),
                row.transaction ? toText(*row.transaction) : QString(),
                toTexts(row.orderIds).join(", "),
                row.email.text(),
                row.customerName,
                row.amount.currency.code(),
                row.amount.currency != Currency() ? FileValue(row.amount) : FileValue(),
                deduction(row.fees),
                deduction(row.refunded),
                deduction(row.lostDisputes),
                row.isCharge ? FileValue(row.net) : FileValue(),
                row.note,
                remark ? remark->text : QString(),
                remark ? remark->by.osUser : QString(),
                remark ? FileValue(remark->at) : FileValue(),
                row.splitShares.minor == 0 ? FileValue() : FileValue(row.splitShares)};
    }

    void addRows(const RowFilter& filter) {
        m_review.forEachRow(filter, [this](const ReviewRow& row) {
            m_writer.addRow(cellsOf(row));
            if (++m_written % rowsPerReport == 0) {
                m_progress(fill("Writing the file: %1 so far", counted(m_written, "row")));
            }
        });
    }

    void addPayouts() {
        const SettlementReview& settlements = m_review.settlements;
        m_writer.startTable("Settlements", {{"Settlement ID", Text, 14},
                                            {"Date", Time, 20},
                                            {"Status", Text, 10},
                                            {"Currency", Text, 4},
                                            {"Transactions", Count, 10},
                                            {"Gross", Amount, 16},
                                            {"Fees", Amount, 13},
                                            {"Deductions", Amount, 13},
                                            {"Paid out", Amount, 16},
                                            {"Difference", Amount, 13},
                                            {"Of this period", Amount, 16},
                                            {"Problems", Text, 70},
                                            {"Split shares", Amount, 13}});
        for (const Payout& payout : settlements.payouts) {
            const Settlement& settlement = payout.settlement;
            const auto stated = [&](Money money) {
                return settlement.hasTotals ? FileValue(money) : FileValue();
            };
            m_writer.addRow({toText(settlement.id), settlement.settledAt, settlement.status,
                             settlement.paidOut.currency.code(), payout.transactions, payout.gross,
                             payout.fees, stated(payout.deductions()), stated(settlement.paidOut),
                             stated(payout.difference()), payout.ofPeriod, payout.problems.join(u' '),
                             payout.splitShares ? FileValue(*payout.splitShares) : FileValue()});
        }
        if (m_format == FileFormat::Xlsx && !settlements.note.isEmpty()) {
            m_writer.addRow({settlements.note}); // An empty sheet would read as "nothing was paid out".
        }
    }

    void addChanges() {
        if (m_format != FileFormat::Xlsx || !m_review.signOff || m_review.signOff->changeCount == 0) {
            return;
        }
        const SignOff& signOff = *m_review.signOff;
        m_writer.startTable("Since sign-off",
                            {{"Row", Text, 30}, {"As signed off", Text, 48}, {"Now", Text, 48}});
        for (const RowChange& change : signOff.changes) {
            m_writer.addRow({change.subject, change.before.isEmpty() ? "Not there" : change.before,
                             change.after.isEmpty() ? "Gone" : change.after});
        }
        if (const std::int64_t unlisted = signOff.changeCount - std::ssize(signOff.changes); unlisted > 0) {
            m_writer.addRow({fill("And %1 more.", counted(unlisted, "row"))});
        }
    }

    const Reconciliation& m_review;
    FileWriter& m_writer;
    FileFormat m_format;
    const Progress& m_progress;
    std::int64_t m_written = 0;
};

void addSummarySheet(XlsxWriter& book, const ReviewSummary& summary) {
    book.startPage("Summary", summary.columns);
    book.addLine(summary.title, RowLook::Title);
    book.addLine(summary.subtitle, RowLook::Subtitle);
    book.addLine(summary.verdict, RowLook::Verdict);
    for (const SummarySection& section : summary.sections) {
        FileRow headings;
        for (const FileColumn& column : summary.columns) {
            headings.emplace_back(section.lines.empty() ? QString() : column.title);
        }
        headings.front() = section.title;
        book.addRow({}, RowLook::Plain);
        book.addRow(headings, RowLook::Section);
        for (const SummaryLine& line : section.lines) {
            book.addRow(line.cells, line.isTotal ? RowLook::Total : RowLook::Ruled);
        }
        for (const QString& sentence : section.sentences) {
            book.addLine(sentence, RowLook::Sentence);
        }
    }
}

} // namespace

void writeReconciliation(const Reconciliation& review, const QString& path, const Cancellation& cancellation,
                         const Progress& progress) {
    const FileFormat format = formatToWrite(path, reportFormats);
    if (format == FileFormat::Pdf) {
        PrivateFile file(path);
        file.write(summaryPdf(summarize(review)));
        cancellation.check();
        file.commit();
    } else if (format == FileFormat::Xlsx) {
        XlsxWriter book(path, review.zone, cancellation);
        addSummarySheet(book, summarize(review));
        ReviewWriter(review, book, format, progress).addTables();
        progress("Finishing the file");
        book.commit();
    } else if (format == FileFormat::Json) {
        const auto writer = makeJsonWriter(path, toJson(review), cancellation);
        ReviewWriter(review, *writer, format, progress).addTables();
        writer->commit();
    } else {
        const auto writer = makeFileWriter(path, review.zone, cancellation);
        ReviewWriter(review, *writer, format, progress).addEveryRow();
        writer->commit();
    }
}

} // namespace chargeonce
