#pragma once

#include "models/storage/drivers.h"

#include <libpq-fe.h>

namespace chargeonce::storage {

using PostgresLink = std::unique_ptr<PGconn, decltype(&PQfinish)>;

/// Logs in, and gives a non-blocking link in pipeline mode.
PostgresLink connectToPostgres(const DatabaseUrl& url, const Secret& password,
                               const Cancellation& cancellation);

/// Asks the server to stop the running statement, which closing the link alone would not.
void stopStatement(PGconn* link);

} // namespace chargeonce::storage
