#include "models/keys/foreign_keys.h"
#include "models/storage/schema.h"

namespace chargeonce {
namespace {

class ForeignTableKeys : public KeyListing {
public:
    ForeignTableKeys(Connection& shop, Table table, const QTimeZone& zone)
        : m_shop(shop), m_table(std::move(table)), m_zone(zone) {
        for (const char* needed : {"locked_at", "recovery_point", "response_code", "response_body"}) {
            if (m_table.column(needed) == nullptr) {
                refuse(needed);
            }
        }
        if (column({"idempotency_key", "key", "id"}) == absent) {
            refuse("idempotency_key");
        }
    }

    Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment /*now*/) override {
        const QString key = textOf({"idempotency_key", "key", "id"});
        const QString method = textOf({"request_method", "method"});
        const QString path = textOf({"request_path", "path"});
        const QString created = column({"created_at", "locked_at"});
        Connection::Listing listing{
            .columns = QStringList{method, path, key, state(), created, column({"recovery_point"}),
                                   column({"response_code"}), column({"response_body"}), column({"id"})}
                           .join(", "),
            .table = m_table.quotedName,
            .sortKey = column({"id"}),
            .tieBreak = column({"id"})};
        if (filter.state) {
            listing.where(state() + " = ?", {codeOf(*filter.state)});
        }
        if (!filter.route.isEmpty()) {
            const QString joined =
                m_shop.dialect() == Dialect::MySql ? "CONCAT(%1, ' ', %2)" : "%1 || ' ' || %2";
            listing.where(fill("TRIM(%1) = ?", fill(joined, method, path)), {filter.route});
        }
        if (const QString start = filter.search.trimmed(); !start.isEmpty()) {
            listing.where(fill("substr(%1, 1, %2) = ?", key, start.size()), {start});
        }
        const auto read = [this](const Row& row) { return readKey(row); };
        if (const Column* id = m_table.column("id"); id != nullptr && id->type == ColumnType::Integer) {
            return m_shop.page(listing, request, read);
        }
        // Without a whole number to page by, the cursor is an offset.
        const std::int64_t offset = request.after ? request.after->sortKey : 0;
        listing.where("1 = 1");
        Page<KeyRecord> page{m_shop.rows(
            fill("SELECT %1 FROM %2 WHERE %3 ORDER BY %4 DESC, %5 LIMIT %6 OFFSET %7", listing.columns,
                 listing.table, listing.conditions.join(" AND "), created, key, request.limit + 1, offset),
            listing.values, read)};
        if (std::ssize(page.rows) > request.limit) {
            page.rows.pop_back();
            page.next = {offset + request.limit, 0};
        }
        return page;
    }

    std::map<KeyState, std::int64_t> count(Moment /*now*/) override { return {}; }

private:
    static constexpr auto absent = "''";

    [[noreturn]] void refuse(const char* missing) const {
        throw Failure(FailureKind::Invalid, fill("%1 has no column %2, so it is not a rocket-rides style "
                                                 "table. Check keys.table and keys.layout in the profile.",
                                                 m_table.quotedName, missing));
    }

    /// The first of these that the table has.
    QString column(std::initializer_list<const char*> names) const {
        for (const char* name : names) {
            if (const Column* found = m_table.column(name)) {
                return m_shop.quoted(found->name);
            }
        }
        return absent;
    }

    QString textOf(std::initializer_list<const char*> names) const {
        return fill(m_shop.dialect() == Dialect::MySql ? "%1" : "CAST(%1 AS TEXT)", column(names));
    }

    QString state() const {
        return fill(
            "(CASE WHEN %1 = 'finished' THEN 'completed' WHEN %2 IS NULL THEN 'failed' ELSE 'pending' END)",
            textOf({"recovery_point"}), column({"locked_at"}));
    }

    KeyRecord readKey(const Row& row) const {
        KeyRecord key{.id = {row.text(0), row.text(1), row.text(2)},
                      .token = ClaimToken(row.text(8)),
                      .storedState = fromCode<KeyState>(row.text(3)).value_or(KeyState::Pending),
                      .claimedAt = parseMoment(row.view(4), m_zone).value_or(Moment()),
                      .expiresAt = Moment::max()};
        if (key.storedState != KeyState::Completed) {
            key.note = fill(key.storedState == KeyState::Failed
                                ? "It stopped at recovery point \"%1\", where a retry carries on."
                                : "It is locked at recovery point \"%1\".",
                            row.text(5));
        }
        if (!row.isNull(6) || !row.isNull(7)) {
            key.response = {.status = row.text(6).toInt(), .body = row.text(7).toUtf8()};
        }
        return key;
    }

    Connection& m_shop;
    Table m_table;
    QTimeZone m_zone;
};

} // namespace

std::unique_ptr<KeyListing> browseKeyTable(Connection& shop, const Profile& profile) {
    auto table = describeTable(shop, profile.keys.table);
    if (!table) {
        throw Failure(
            FailureKind::Invalid,
            fill("The shop's database shows no table \"%1\" to this login. Check keys.table in the profile.",
                 profile.keys.table));
    }
    return std::make_unique<ForeignTableKeys>(shop, std::move(*table), profile.orders.storedTimezone);
}

} // namespace chargeonce
