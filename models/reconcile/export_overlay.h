#pragma once

#include "models/files/dashboard_export.h"
#include "models/reconcile/period_records.h"

namespace chargeonce {

class Session;

/// Lays a dashboard export over the stored charges, in memory only. The file says which charges there are and
/// for how much; our copy adds what a file cannot show. `isCopyFresh` lets the copy contradict the file.
ExportSummary overlayExport(Session& session, const QString& path, bool isCopyFresh, ChargeTable& charges,
                            const Progress& progress);

} // namespace chargeonce
