#include "models/keys/workspace_key_store.h"

namespace chargeonce {
namespace {

const QString columns = "method, path, key_text, token, state, fingerprint, credentials_hash, claimed_at, "
                        "expires_at, finished_at, note, response_status, response_headers, response_body";
const QString isKey = "key_text = ? AND method = ? AND path = ?";
/// Releases up to 0.2.0 gave a pending key an expiry.
const QString isExpired = "expires_at <= ? AND state <> 'pending'";

KeyState stateOf(const QString& code) {
    return fromCode<KeyState>(code).value_or(KeyState::Pending);
}

KeyRecord readKey(const Row& row) {
    KeyRecord record{.id = {row.text(0), row.text(1), row.text(2)},
                     .token = ClaimToken(row.text(3)),
                     .storedState = stateOf(row.text(4)),
                     .fingerprint = row.text(5),
                     .credentialsHash = row.text(6),
                     .claimedAt = row.moment(7),
                     .expiresAt = row.moment(8),
                     .finishedAt = row.optionalMoment(9),
                     .note = row.text(10)};
    if (record.storedState == KeyState::Pending) {
        record.expiresAt = pendingKeyExpiry;
    }
    if (!row.isNull(11)) {
        record.response = {static_cast<int>(row.integer(11)), unpackedHeaders(row.blob(12)), row.blob(13)};
    }
    return record;
}

} // namespace

std::int64_t WorkspaceKeyStore::execute(const QString& statement, const Values& values) {
    return m_workspace.connection().execute(m_workspace.sql(statement), values);
}

std::optional<KeyRecord> WorkspaceKeyStore::find(const KeyId& id) {
    std::optional<KeyRecord> found;
    m_workspace.connection().query(m_workspace.sql(fill("SELECT %1 FROM @keys WHERE %2", columns, isKey)),
                                   {id.key, id.method, id.path},
                                   [&](const Row& row) { found = readKey(row); });
    return found;
}

bool WorkspaceKeyStore::claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) {
    const KeyId& id = record.id;
    Values values{
        id.method,        id.path,         id.key, record.token, record.fingerprint, record.credentialsHash,
        record.claimedAt, pendingKeyExpiry};
    QString onConflict = "NOTHING";
    if (replaced) {
        onConflict =
            "UPDATE SET token = excluded.token, state = excluded.state, note = excluded.note, "
            "fingerprint = excluded.fingerprint, credentials_hash = excluded.credentials_hash, "
            "claimed_at = excluded.claimed_at, expires_at = excluded.expires_at, finished_at = NULL, "
            "response_status = NULL, response_headers = NULL, response_body = NULL "
            "WHERE held.token = ? AND held.state = ?";
        values.insert(values.end(), {replaced->token, codeOf(replaced->storedState)});
    }
    return execute("INSERT INTO @keys AS held (method, path, key_text, token, fingerprint, credentials_hash, "
                   "claimed_at, expires_at, state, note) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'pending', '') "
                   "ON CONFLICT (key_text, method, path) DO " +
                       onConflict,
                   values) == 1;
}

bool WorkspaceKeyStore::finish(const KeyRecord& record) {
    Values values(3, std::nullopt);
    if (const auto& response = record.response) {
        values = {response->status, packedHeaders(response->headers), response->body};
    }
    values.insert(values.end(),
                  {codeOf(record.storedState), record.finishedAt, record.expiresAt, record.note,
                   record.credentialsHash, record.id.key, record.id.method, record.id.path, record.token});
    return execute(fill("UPDATE @keys SET response_status = ?, response_headers = ?, response_body = ?, "
                        "state = ?, finished_at = ?, expires_at = ?, note = ?, credentials_hash = ? "
                        "WHERE %1 AND token = ? AND state = 'pending'",
                        isKey),
                   values) == 1;
}

bool WorkspaceKeyStore::release(const KeyRecord& seen) {
    return execute(fill("DELETE FROM @keys WHERE %1 AND token = ? AND state = ?", isKey),
                   {seen.id.key, seen.id.method, seen.id.path, seen.token, codeOf(seen.storedState)}) == 1;
}

std::int64_t WorkspaceKeyStore::purge(Moment expiredBy, int limit) {
    // The outer test spares a key that was claimed afresh after the inner query chose it.
    return execute(fill("DELETE FROM @keys WHERE %1 AND id IN "
                        "(SELECT id FROM @keys WHERE %1 ORDER BY expires_at LIMIT ?)",
                        isExpired),
                   {expiredBy, expiredBy, limit});
}

Page<KeyRecord> WorkspaceKeyStore::list(const KeyFilter& filter, const PageRequest& request, Moment now) {
    Connection::Listing listing{
        .columns = columns, .table = m_workspace.sql("@keys"), .sortKey = "claimed_at", .tieBreak = "id"};
    if (filter.state == KeyState::Expired) {
        listing.where(isExpired, {now});
    } else if (filter.state == KeyState::Pending) {
        listing.where("state = ?", {codeOf(*filter.state)});
    } else if (filter.state) {
        listing.where("state = ? AND expires_at > ?", {codeOf(*filter.state), now});
    }
    if (filter.route.contains('*')) {
        // `fitsRoute` in SQL. With the slashes counted, a "%" cannot reach past its segment.
        const bool isOpenEnded = filter.route.endsWith(u"/**");
        QString like = filter.route.chopped(isOpenEnded ? 2 : 0);
        like.replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('*', "_%");
        listing.where(fill("method || ' ' || path || '%1' LIKE ? ESCAPE '!'", isOpenEnded ? "/" : ""),
                      {isOpenEnded ? like + '%' : like});
        if (!isOpenEnded) {
            listing.where("length(path) - length(replace(path, '/', '')) = ?",
                          {std::int64_t{filter.route.count('/')}});
        }
    } else if (!filter.route.isEmpty()) {
        listing.where("method || ' ' || path = ?", {filter.route});
    }
    if (const QString start = filter.search.trimmed(); !start.isEmpty()) {
        listing.where(fill("substr(key_text, 1, %1) = ?", start.size()), {start});
    }
    return m_workspace.connection().page(listing, request, readKey);
}

std::map<KeyState, std::int64_t> WorkspaceKeyStore::count(Moment now) {
    std::map<KeyState, std::int64_t> counts = noKeysInAnyState();
    m_workspace.connection().query(
        m_workspace.sql(fill("SELECT CASE WHEN %1 THEN 'expired' ELSE state END, COUNT(*) "
                             "FROM @keys GROUP BY 1",
                             isExpired)),
        {now}, [&](const Row& row) { counts[stateOf(row.text(0))] += row.integer(1); });
    return counts;
}

} // namespace chargeonce
