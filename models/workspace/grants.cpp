#include "models/workspace/grants.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr auto grantee = "CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END";

void executeEach(Connection& connection, const QString& statementsQuery, const Values& values = {}) {
    for (const QString& statement :
         connection.rows(statementsQuery, values, [](const Row& row) { return row.text(0); })) {
        connection.execute(statement);
    }
}

} // namespace

RelationIds workspaceRelations(Connection& connection) {
    return connection.rows(
        "SELECT oid::bigint FROM pg_class WHERE relnamespace = to_regnamespace('chargeonce') "
        "AND relkind IN ('r', 'S')",
        {}, [](const Row& row) { return row.integer(0); });
}

void alignGrants(Connection& connection, const RelationIds& before) {
    const auto added =
        filtered(workspaceRelations(connection), [&](std::int64_t id) { return !contains(before, id); });
    // Hosts such as Supabase grant everything new to roles that the public API uses.
    executeEach(connection,
                fill("SELECT DISTINCT 'REVOKE ALL ON ' || oid::regclass || ' FROM ' || %1 FROM pg_class, "
                     "aclexplode(relacl) WHERE oid::bigint IN ? AND grantee <> relowner",
                     grantee),
                {added});
    if (before.empty()) {
        executeEach(connection,
                    fill("SELECT DISTINCT 'REVOKE ALL ON SCHEMA chargeonce FROM ' || %1 FROM pg_default_acl, "
                         "aclexplode(defaclacl) WHERE grantee <> (SELECT oid FROM pg_roles WHERE rolname = "
                         "current_user)",
                         grantee));
        return;
    }
    executeEach(connection,
                fill("SELECT 'GRANT ' || privilege_type || ' ON ' || added.oid::regclass || ' TO ' || %1 "
                     "FROM pg_class AS added JOIN pg_class AS model USING (relnamespace, relkind), "
                     "aclexplode(coalesce(model.relacl, acldefault(CASE model.relkind WHEN 'S' THEN 's' ELSE "
                     "'r' END::\"char\", model.relowner))) "
                     "WHERE added.oid::bigint IN ? AND model.relname IN ('audit', 'audit_id_seq')",
                     grantee),
                {added});
}

} // namespace chargeonce
