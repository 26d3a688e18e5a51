#include "models/shop/hidden_rows.h"

namespace chargeonce {
namespace {

/// Walks from a relation through views and functions, with the role whose policies apply at each step: a
/// view's owner unless it is `security_invoker`, and a function's owner if it is SECURITY DEFINER. The
/// catalog does not record what a function's body reads, so any word in it that names a relation counts.
/// Policies hide nothing only if one of them lets the role read every row, and none restricts it.
constexpr auto hidingRelations = R"(
WITH RECURSIVE login AS (SELECT oid FROM pg_roles WHERE rolname = current_user),
source (catalog, object, reader, caller) AS (
    SELECT 'pg_class'::regclass::oid, to_regclass(?::text)::oid, oid, oid FROM login
  UNION
    SELECT used.* FROM source, LATERAL (
        SELECT d.refclassid, d.refobjid,
               CASE WHEN EXISTS (SELECT 1 FROM pg_options_to_table(v.reloptions)
                                 WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END)
                    THEN source.caller ELSE v.relowner END, source.caller
        FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        WHERE source.catalog = 'pg_class'::regclass AND v.oid = source.object AND v.relkind = 'v'
          AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass) AND d.refobjid <> v.oid
      UNION ALL
        SELECT named.*, runner, runner
        FROM pg_proc f, LATERAL (SELECT CASE WHEN f.prosecdef THEN f.proowner ELSE source.caller END) r (runner),
             LATERAL (SELECT refclassid, refobjid FROM pg_depend
                      WHERE classid = 'pg_proc'::regclass AND objid = f.oid
                      UNION ALL
                      SELECT 'pg_class'::regclass::oid, oid FROM pg_class
                      WHERE lower(relname) = ANY (regexp_split_to_array(lower(f.prosrc), '\W+'))) named
        WHERE source.catalog = 'pg_proc'::regclass AND f.oid = source.object) used)
SELECT DISTINCT c.oid::regclass::text, c.relkind = 'm', quote_ident(role.rolname)
FROM source JOIN pg_class c ON source.catalog = 'pg_class'::regclass AND c.oid = source.object
JOIN pg_roles role ON role.oid = source.reader
WHERE c.relkind = 'm' OR (
    c.relrowsecurity AND NOT role.rolsuper AND NOT role.rolbypassrls
    AND (c.relforcerowsecurity OR NOT pg_has_role(role.oid, c.relowner, 'usage'))
    AND NOT coalesce((
        SELECT bool_or(polpermissive AND pg_get_expr(polqual, polrelid) = 'true')
               AND bool_and(polpermissive OR pg_get_expr(polqual, polrelid) = 'true')
        FROM pg_policy WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND EXISTS (
            SELECT 1 FROM unnest(polroles) AS member
            WHERE CASE WHEN member = 0 THEN true ELSE pg_has_role(role.oid, member, 'usage') END)), false))
ORDER BY 1, 3)";

} // namespace

QStringList whyRowsMayBeHidden(Connection& connection, const QString& quotedTable) {
    QStringList sentences;
    if (connection.dialect() != Dialect::Postgres) {
        return sentences;
    }
    connection.query(hidingRelations, {quotedTable}, [&](const Row& row) {
        sentences.append(
            row.integer(1) != 0
                ? fill("%1 is a materialized view, which is only as new as its last refresh. Map a table or "
                       "an ordinary view instead.",
                       row.text(0))
                : fill("Rows of %1 may be hidden by row-level security. To show them, run CREATE POLICY "
                       "chargeonce_read ON %1 FOR SELECT TO %2 USING (true), and exempt %2 from any "
                       "restrictive policy.",
                       row.text(0), row.text(2)));
    });
    return sentences;
}

} // namespace chargeonce
