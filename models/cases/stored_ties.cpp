#include "models/cases/stored_ties.h"

#include "models/core/collections.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

bool hasReadableWorkspace(Connection& shop, Mode mode) {
    if (shop.dialect() == Dialect::MySql) {
        return false;
    }
    const auto tables = shop.integer(
        shop.dialect() == Dialect::Postgres
            ? "SELECT count(*) FROM pg_class WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE "
              "nspname = "
              "'chargeonce' AND has_schema_privilege(oid, 'USAGE')) AND relname IN ('settings', 'checkouts', "
              "'hand_ties') AND has_table_privilege(oid, 'SELECT')"
            : "SELECT count(*) FROM sqlite_master WHERE name IN ('chargeonce_settings', "
              "'chargeonce_checkouts', "
              "'chargeonce_hand_ties')");
    return tables == 3 && Workspace(shop).setting("mode") == codeOf(mode);
}

} // namespace

StoredTies::StoredTies(Session& session, Workspace own) : m_workspaces{own} {
    const Profile& profile = session.profile();
    if (!profile.isInstalled && hasReadableWorkspace(session.shopConnection(), profile.paystack.mode)) {
        m_workspaces.emplace_back(session.shopConnection());
    }
    for (const Workspace& workspace : m_workspaces) {
        append(m_byHand, HandTieStore(workspace).all());
    }
}

bool StoredTies::hasCheckouts() const {
    return std::ranges::any_of(m_workspaces, [](const Workspace& workspace) {
        return workspace.connection().integer(workspace.sql("SELECT 1 FROM @checkouts LIMIT 1")).has_value();
    });
}

std::unordered_map<Reference, OrderId> StoredTies::linksWhere(const char* column,
                                                              const QStringList& wanted) const {
    std::unordered_map<Reference, OrderId> links;
    for (const Workspace& workspace : wanted.isEmpty() ? std::vector<Workspace>() : m_workspaces) {
        // An attempt that never got a link may have met another shop's charge under its reference.
        workspace.connection().query(
            workspace.sql(
                fill("SELECT reference, order_id FROM @checkouts WHERE %1 IN ? AND url <> ''", column)),
            {wanted}, [&](const Row& row) { links.emplace(row.text(0), row.text(1)); });
    }
    return links;
}

std::unordered_map<Reference, OrderId>
StoredTies::checkoutOrdersOf(const std::vector<Reference>& references) const {
    return linksWhere("reference", toTexts(references));
}

std::vector<Reference> StoredTies::checkoutLinksOf(const std::vector<OrderId>& orders) const {
    return distinct(
        pluck(linksWhere("order_id", toTexts(orders)), [](const auto& link) { return link.first; }));
}

} // namespace chargeonce
