#pragma once

#include "models/profile/credentials.h"
#include "models/storage/connection.h"

// One PostgreSQL database may hold several shops, each in a schema of its own.
namespace chargeonce {

/// The schema in which this PostgreSQL login finds the orders table, if it finds one.
std::optional<QString> ordersSchemaOf(Connection& shop, const Profile& profile);

/// Asks the shop's database, if the default workspace depends on its answer. Without an answer the login has
/// a workspace of its own, which joins the shop's later. A process asks only once, so that a database that is
/// down holds up one request at most.
void learnOrdersSchema(const Profile& profile, const Credentials& credentials, Cancellation& cancellation);

} // namespace chargeonce
