#pragma once

#include "models/storage/connection.h"

namespace chargeonce {

// Who may use a workspace on PostgreSQL.

using RelationIds = std::vector<std::int64_t>;

/// Its tables and sequences; none if there is no workspace yet.
RelationIds workspaceRelations(Connection& connection);

/// Gives whatever was made since `before` the grants of the audit log and no others, so that a new workspace
/// is private and an upgrade neither opens it up nor locks a colleague out.
void alignGrants(Connection& connection, const RelationIds& before);

} // namespace chargeonce
