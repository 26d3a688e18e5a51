#pragma once

#include "models/core/cancellation.h"
#include "models/core/progress.h"
#include "models/files/file_format.h"

namespace chargeonce {

struct Reconciliation;

/// Writes a review as the one of `reportFormats` that the path's extension names. The file is private, and is
/// replaced whole or not at all. It needs no connection.
void writeReconciliation(const Reconciliation& review, const QString& path,
                         const Cancellation& cancellation = Cancellation::never(),
                         const Progress& progress = ignoreProgress);

} // namespace chargeonce
