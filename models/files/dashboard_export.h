#pragma once

#include "models/core/cancellation.h"
#include "models/core/progress.h"
#include "models/domain/charge.h"

namespace chargeonce {

/// A transaction list saved from Paystack's dashboard, as CSV or XLSX.
struct DashboardExport {
    QString path;
    QTimeZone zone;           ///< Of the times that carry none.
    Currency defaultCurrency; ///< Where neither a column nor a sign names one.
};

/// One transaction, paid or not. It has a reference, an id or both.
struct ExportedCharge {
    /// Its reference is empty if the file has none; find it by its id then. With one date column, that is
    /// both when it was initialised and when it was paid.
    Charge charge;
    /// False if the id is missing or rounded. `charge.id` is then a stand-in made from the reference.
    bool hasId = true;
    std::int64_t row = 0; ///< As a spreadsheet numbers it.
};

struct ExportSummary {
    std::int64_t charges = 0;
    std::int64_t repeatedRows = 0;
    QTimeZone zone;             ///< In which the times that carry none were read.
    std::optional<Period> span; ///< From the earliest charge to just after the latest.
    bool hasReferences = true;  ///< Each of these is about every charge that took money.
    bool hasFees = true;
    bool hasEmails = true;
    /// Sentences: what this file cannot show. They belong in the result's "not checked".
    QStringList notChecked;
    QStringList unread; ///< Sentences: sheets of transactions that were not read, and may hide a finding.
    /// Sentences: every row that was left out (repeats, a total line), and whatever was assumed.
    QStringList notes;
};

/// Hands over each transaction once, in the file's order. Throws an `Invalid` failure that names the row and
/// the cause if any row is unreadable, ambiguous or contradicts another. That can happen after the last
/// charge, so keep nothing from a read that threw.
ExportSummary readDashboardExport(const DashboardExport& file,
                                  const std::function<void(ExportedCharge)>& take,
                                  const Cancellation& cancellation = Cancellation::never(),
                                  const Progress& progress = ignoreProgress);

/// Hands over transactions until `take` gives false. It just stops at a fault, which a full read will name.
void skimDashboardExport(const DashboardExport& file, const std::function<bool(const ExportedCharge&)>& take,
                         const Cancellation& cancellation);

} // namespace chargeonce
