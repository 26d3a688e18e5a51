#pragma once

#include "models/files/dashboard_export.h"

namespace chargeonce {

class Session;

struct ExportZone {
    QTimeZone zone;
    QString note; ///< A sentence that names the zone, and says why it was chosen.
};

/// The zone of an export's times, which name none. It is UTC, unless the rows that match stored charges, or
/// else orders, show another.
ExportZone findExportZone(Session& session, const QString& path);

} // namespace chargeonce
