#include "models/webhooks/body_store.h"

#include "models/core/collections.h"
#include "models/core/encryption.h"
#include "models/paystack/webhook_event.h"
#include "models/workspace/move_history.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr int batchSize = 500;
constexpr auto notWaiting = "AND event_id NOT IN (SELECT id FROM @webhook_events WHERE state = 'waiting')";
constexpr auto purpose = "chargeonce authorization codes";
constexpr auto clearPagesSetting = "has clear pages";
/// Writers wait behind a checkpoint, and the file may be the shop's.
constexpr Duration checkpointWait = 50ms;

} // namespace

BodyStore::BodyStore(Workspace workspace, const Credentials& credentials)
    : m_workspace(workspace),
      m_secrets(filtered(std::vector{credentials.paystackKey, credentials.webhookSecret},
                         [](const Secret& secret) { return !secret.isEmpty(); })) {}

/// Empty for a body with no codes. Otherwise, one copy for each secret, each followed by a space.
QByteArray BodyStore::encryptedCodesOf(const QByteArray& body) const {
    const QByteArray codes = authorizationCodesIn(body).join(' ');
    if (codes.isEmpty()) {
        return {};
    }
    QByteArrayList copies;
    for (const Secret& secret : m_secrets) {
        copies.append(encrypt(secret, purpose, codes).toBase64());
    }
    return copies.join(' ') + ' ';
}

std::optional<QByteArray> BodyStore::restored(const QByteArray& body,
                                              const QByteArray& encryptedCodes) const {
    if (encryptedCodes.isEmpty()) {
        return body;
    }
    for (const QByteArray& copy : encryptedCodes.split(' ')) {
        for (const Secret& secret : m_secrets) {
            if (const auto codes = decrypt(secret, purpose, QByteArray::fromBase64(copy))) {
                return unmasked(body, codes->split(' '));
            }
        }
    }
    return std::nullopt;
}

void BodyStore::save(const std::map<EventId, const SignedBody*>& webhooks, Moment now) {
    upsert(m_workspace, "webhook_bodies", "event_id",
           "event_id, stored_at, body, encrypted_codes, signature, timed_signature, origin",
           pluck(webhooks, [&](const auto& entry) {
               const SignedBody& webhook = *entry.second;
               return Values{numberOf(entry.first),    now,
                             masked(webhook.body),     encryptedCodesOf(webhook.body),
                             webhook.signature,        webhook.timedSignature,
                             webhook.origin.join('\n')};
           }));
}

std::map<EventId, StoredBody> BodyStore::load(const std::vector<EventId>& ids) {
    std::map<EventId, StoredBody> bodies;
    if (ids.empty()) {
        return bodies;
    }
    m_workspace.connection().query(
        m_workspace.sql("SELECT event_id, body, encrypted_codes, signature, timed_signature, origin "
                        "FROM @webhook_bodies WHERE event_id IN ?"),
        {pluck(ids, numberOf)}, [&](const Row& row) {
            const QByteArray body = row.blob(1);
            const auto exact = row.isNull(2) ? std::optional(body) : restored(body, row.blob(2));
            bodies[EventId{row.integer(0)}] = {
                {exact.value_or(body), row.blob(3), row.blob(4), row.blob(5).split('\n')}, exact.has_value()};
        });
    return bodies;
}

std::int64_t BodyStore::encryptClearCodes(Bodies which) {
    if (m_secrets.empty()) {
        return 0;
    }
    Connection& connection = m_workspace.connection();
    const auto changes = connection.rows(
        m_workspace.sql(fill("SELECT body, event_id FROM @webhook_bodies WHERE encrypted_codes IS NULL %1 "
                             "ORDER BY event_id LIMIT ?",
                             which == Bodies::All ? "" : notWaiting)),
        {batchSize}, [&](const Row& row) {
            const QByteArray body = row.blob(0);
            return Values{masked(body), encryptedCodesOf(body), row.integer(1)};
        });
    if (changes.empty()) {
        return 0;
    }
    Transaction transaction(connection);
    if (connection.dialect() == Dialect::Sqlite) {
        connection.integer("PRAGMA secure_delete = ON");
        m_workspace.setSetting(clearPagesSetting, "yes");
    }
    for (const Values& change : changes) {
        connection.execute(m_workspace.sql("UPDATE @webhook_bodies SET body = ?, encrypted_codes = ? "
                                           "WHERE event_id = ? AND encrypted_codes IS NULL"),
                           change);
    }
    transaction.commit();
    return std::ssize(changes);
}

bool BodyStore::eraseClearPages() {
    const DatabaseUrl& url = m_workspace.connection().url();
    if (url.dialect != Dialect::Sqlite || m_workspace.setting(clearPagesSetting) != "yes") {
        return true;
    }
    const auto brief = makeConnection(url, {.access = Access::ReadWrite, .lockTimeout = checkpointWait});
    if (attempt([&] { return brief->integer("PRAGMA wal_checkpoint(TRUNCATE)"); }).value_or(1) != 0) {
        return false;
    }
    m_workspace.setSetting(clearPagesSetting, "no");
    return true;
}

std::int64_t BodyStore::purge(Moment now) {
    // An event that is still waiting was acknowledged, and its body is all there is of it.
    const QString old = m_workspace.sql(
        fill("SELECT event_id FROM @webhook_bodies WHERE stored_at < ? %1 LIMIT ?", notWaiting));
    const Values values{now - bodyLife, batchSize};
    if (!m_workspace.connection().integer(old, values)) {
        return 0;
    }
    return m_workspace.connection().execute(
        m_workspace.sql(fill("DELETE FROM @webhook_bodies WHERE event_id IN (%1)", old)), values);
}

bool tidyBodies(const Workspace& workspace, const Credentials& credentials, Cancellation& cancellation) {
    bool hasMore = BodyStore(workspace, credentials).purge() > 0;
    const auto encryptIn = [&](const Workspace& each) {
        BodyStore bodies(each, credentials);
        const bool hasEncrypted = bodies.encryptClearCodes() > 0;
        hasMore = !bodies.eraseClearPages() || hasEncrypted || hasMore;
    };
    encryptIn(workspace);
    visitMergedFiles(workspace, {.cancellation = &cancellation}, encryptIn);
    return hasMore;
}

} // namespace chargeonce
