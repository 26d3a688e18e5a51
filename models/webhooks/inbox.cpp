#include "models/webhooks/inbox.h"

#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr int purgeBatch = 500;

QString eventColumns() {
    return fill("id, name, marker_id, reference, received_at, times_received, handling, %1",
                WorkQueue::progressColumns);
}

InboxEvent readEvent(const Row& row) {
    return {.id = EventId{row.integer(0)},
            .name = row.text(1),
            .markerId = row.text(2),
            .reference = Reference(row.text(3)),
            .receivedAt = row.moment(4),
            .timesReceived = row.integer(5),
            .handling = fromCode<Handling>(row.text(6)).value_or(Handling::Keep),
            .progress = WorkQueue::readProgress(row, 7)};
}

void storeReturn(const Workspace& workspace, std::int64_t id, const WebhookEvent& event) {
    const ReturnNotice& notice = *event.returned;
    workspace.connection().execute(
        workspace.sql("INSERT INTO @webhook_returns (event_id, reference, dispute_id, amount, status, "
                      "resolution) VALUES (?, ?, ?, ?, ?, ?)"),
        {id, event.reference,
         notice.dispute ? Value(static_cast<std::uint64_t>(*notice.dispute)) : Value(std::nullopt),
         notice.amountMinor, notice.status, notice.resolution});
}

} // namespace

WorkQueue Inbox::queue(Handling handling) const {
    return {m_workspace, "webhook_events", fill("handling = '%1'", codeOf(handling))};
}

bool Inbox::store(const WebhookEvent& event, const SignedBody& webhook, Handling handling, Moment now) {
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    std::int64_t id = 0;
    bool isNew = false;
    connection.execute(
        m_workspace.sql(
            "INSERT INTO @webhook_events AS event (marker_id, name, reference, received_at, "
            "times_received, handling, state, tries, outcome, due_at, trying_since) "
            "VALUES (?, ?, ?, ?, 1, ?, ?, 0, '', ?, ?) ON CONFLICT (marker_id) "
            "DO UPDATE SET times_received = event.times_received + 1 RETURNING id, times_received"),
        {event.markerId, event.name, event.reference, now, codeOf(handling),
         codeOf(handling == Handling::Keep ? WorkState::Done : WorkState::Waiting), now, now},
        [&](const Row& row) {
            id = row.integer(0);
            isNew = row.integer(1) == 1;
        });
    // An event that was stored under other settings is handled as they now ask.
    const bool isRerouted =
        !isNew && handling != Handling::Keep &&
        connection.execute(m_workspace.sql("UPDATE @webhook_events SET handling = ? WHERE id = ? AND "
                                           "handling <> ? AND (handling <> 'fulfill' OR state <> 'done')"),
                           {codeOf(handling), id, codeOf(handling)}) > 0;
    std::vector again{WorkState::Refused, WorkState::Failed};
    if (isRerouted) {
        again.insert(again.end(), {WorkState::Done, WorkState::Waiting});
    }
    if (isNew || (handling != Handling::Keep && queue(handling).requeue(id, again))) {
        upsert(
            m_workspace, "webhook_bodies", "event_id",
            "event_id, stored_at, body, signature, timed_signature, origin",
            {{id, now, webhook.body, webhook.signature, webhook.timedSignature, webhook.origin.join('\n')}});
    }
    if (isNew && event.returned) {
        storeReturn(m_workspace, id, event);
    }
    transaction.commit();
    return isNew;
}

void Inbox::reroutePayments(Handling handling) {
    m_workspace.connection().execute(m_workspace.sql("UPDATE @webhook_events SET handling = ? WHERE state IN "
                                                     "? AND handling <> ? AND name = 'charge.success'"),
                                     {codeOf(handling),
                                      QStringList{codeOf(WorkState::Waiting), codeOf(WorkState::Failed)},
                                      codeOf(handling)});
}

Page<InboxEvent> Inbox::list(const InboxFilter& filter, const PageRequest& request) {
    Connection::Listing listing{eventColumns(), m_workspace.sql("@webhook_events"), "received_at", "id"};
    if (filter.state == WorkState::Waiting || filter.state == WorkState::Failed) {
        // A fulfilled payment is not over while its delivery is held up.
        listing.where(m_workspace.sql("(state = ? OR (handling = ? AND reference IN (SELECT reference FROM "
                                      "@deliveries WHERE state = ?)))"),
                      {codeOf(*filter.state), codeOf(Handling::Fulfill), codeOf(*filter.state)});
    } else if (filter.state) {
        listing.where("state = ?", {codeOf(*filter.state)});
    }
    m_workspace.addSearch(listing, {"name", "reference", "marker_id"}, filter.search);
    return m_workspace.connection().page(listing, request, readEvent);
}

InboxEvent Inbox::get(EventId id) {
    const auto found = m_workspace.connection().rows(
        m_workspace.sql(fill("SELECT %1 FROM @webhook_events WHERE id = ?", eventColumns())),
        {static_cast<std::int64_t>(id)}, readEvent);
    if (found.empty()) {
        throw Failure(FailureKind::Invalid, fill("There is no event %1.", static_cast<std::int64_t>(id)));
    }
    return found.front();
}

std::optional<SignedBody> Inbox::bodyOf(EventId id) {
    const auto found = m_workspace.connection().rows(
        m_workspace.sql(
            "SELECT body, signature, timed_signature, origin FROM @webhook_bodies WHERE event_id = ?"),
        {static_cast<std::int64_t>(id)}, [](const Row& row) {
            return SignedBody{row.blob(0), row.blob(1), row.blob(2), row.blob(3).split('\n')};
        });
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<ReturnNotice> Inbox::returnsOf(const Reference& reference) {
    return m_workspace.connection().rows(
        m_workspace.sql(
            "SELECT dispute_id, amount, status, resolution FROM @webhook_returns WHERE reference = ?"),
        {reference}, [](const Row& row) {
            return ReturnNotice{row.isNull(0) ? std::nullopt
                                              : std::optional(static_cast<DisputeId>(row.integer(0))),
                                row.optionalInteger(1), row.text(2), row.text(3)};
        });
}

std::int64_t Inbox::purgeBodies(Moment now) {
    const QString old = m_workspace.sql("SELECT event_id FROM @webhook_bodies WHERE stored_at < ? LIMIT ?");
    const Values values{now - bodyLife, purgeBatch};
    if (!m_workspace.connection().integer(old, values)) {
        return 0;
    }
    return m_workspace.connection().execute(
        m_workspace.sql(fill("DELETE FROM @webhook_bodies WHERE event_id IN (%1)", old)), values);
}

} // namespace chargeonce
