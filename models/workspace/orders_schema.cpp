#include "models/workspace/orders_schema.h"

#include "models/profile/default_workspace.h"
#include "models/storage/schema.h"

#include <mutex>
#include <set>

namespace chargeonce {

std::optional<QString> ordersSchemaOf(Connection& shop, const Profile& profile) {
    const auto table = describeTable(shop, profile.orders.table.name);
    if (!table) {
        return std::nullopt;
    }
    return shop.text("SELECT nspname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
                     "WHERE pg_class.oid = to_regclass(?)",
                     {table->quotedName});
}

void learnOrdersSchema(const Profile& profile, const Credentials& credentials, Cancellation& cancellation) {
    if (!needsOrdersSchema(profile)) {
        return;
    }
    static std::mutex asking;
    static std::set<QString> asked;
    const std::scoped_lock lock(asking);
    if (!asked.insert(defaultWorkspacePath(profile)).second) {
        return;
    }
    DatabaseUrl url = profile.shopUrl;
    url.options.try_emplace("connect_timeout", "3");
    attempt([&] {
        const auto shop = makeConnection(
            url,
            {.password = credentials.databasePassword, .cancellation = &cancellation, .silenceLimit = 3s});
        if (const auto schema = ordersSchemaOf(*shop, profile)) {
            rememberOrdersSchema(profile, *schema);
        }
    });
}

} // namespace chargeonce
