#pragma once

#include "models/storage/connection.h"

namespace chargeonce {

/// Why a read of the table or view may lack rows, or show old ones, without an error: row-level security or
/// a materialized view, at any depth under it. It reads only the catalog, so it cannot spoil a transaction.
QStringList whyRowsMayBeHidden(Connection& connection, const QString& quotedTable);

} // namespace chargeonce
