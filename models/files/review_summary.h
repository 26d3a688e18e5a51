#pragma once

#include "models/files/file_writer.h"

namespace chargeonce {

struct Reconciliation;

struct SummaryLine {
    FileRow cells; ///< A label, then a count and an amount for each currency.
    bool isTotal = false;
};

struct SummarySection {
    QString title;
    std::vector<SummaryLine> lines;
    QStringList sentences;
};

/// What the workbook's first sheet and the PDF both say.
struct ReviewSummary {
    QString title;
    QString subtitle;
    QString verdict;
    std::vector<FileColumn> columns; ///< Of every section's lines.
    std::vector<SummarySection> sections;
};

ReviewSummary summarize(const Reconciliation& review);

/// One A4 page, set smaller where there is much to say.
QByteArray summaryPdf(const ReviewSummary& summary);

} // namespace chargeonce
