#include "models/webhooks/inbox.h"

#include "models/core/collections.h"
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

/// Arrivals that have a row, by its id.
using Stored = std::map<std::int64_t, const Arrival*>;
/// The arrivals of each event, by its marker id. Writing in this order keeps two batches from a deadlock.
using Copies = std::map<QString, std::vector<const Arrival*>>;

bool isLeased(const Arrival& arrival, FirstAttempt first) {
    return first == FirstAttempt::LeasedToCaller && arrival.handling == Handling::Fulfill;
}

/// Gives the events that are new, and takes their first arrival out of `copies`.
Stored insertEvents(const Workspace& workspace, Copies& copies, FirstAttempt first, Moment now) {
    Stored inserted;
    insertInto(workspace, "webhook_events",
               "marker_id, name, reference, received_at, times_received, handling, state, tries, outcome, "
               "due_at, trying_since",
               pluck(copies,
                     [&](const auto& entry) {
                         const auto& [event, webhook, handling] = *entry.second.front();
                         const WorkState state =
                             handling == Handling::Keep ? WorkState::Done : WorkState::Waiting;
                         const int tries = isLeased(*entry.second.front(), first) ? 1 : 0;
                         const Moment dueAt = now + tries * leaseLength;
                         return Values{entry.first,   event.name, event.reference,
                                       now,           1,          codeOf(handling),
                                       codeOf(state), tries,      "",
                                       dueAt,         now};
                     }),
               "ON CONFLICT (marker_id) DO NOTHING RETURNING id, marker_id", [&](const Row& row) {
                   auto& arrivals = copies.at(row.text(1));
                   inserted[row.integer(0)] = arrivals.front();
                   arrivals.erase(arrivals.begin());
               });
    std::erase_if(copies, [](const auto& entry) { return entry.second.empty(); });
    return inserted;
}

/// Counts the repeats, and gives those whose events are to be worked on again.
Stored countRepeats(const Workspace& workspace, const Copies& repeats, Moment now) {
    Connection& connection = workspace.connection();
    std::map<std::size_t, Value::Integers> idsByCount;
    Stored again;
    connection.query(
        workspace.sql(fill(
            "SELECT id, marker_id, handling, state FROM @webhook_events WHERE marker_id IN ? ORDER BY id%1",
            connection.dialect() == Dialect::Postgres ? " FOR UPDATE" : "")),
        {toTexts(pluck(repeats, [](const auto& entry) { return entry.first; }))}, [&](const Row& row) {
            const auto& arrivals = repeats.at(row.text(1));
            idsByCount[arrivals.size()].push_back(row.integer(0));
            const Handling handling = arrivals.back()->handling;
            const auto before = fromCode<Handling>(row.text(2));
            const auto state = fromCode<WorkState>(row.text(3));
            // An event that was stored under other settings is handled as they now ask.
            const bool isRerouted =
                before != handling && (before != Handling::Fulfill || state != WorkState::Done);
            if (handling != Handling::Keep &&
                (isRerouted || state == WorkState::Refused || state == WorkState::Failed)) {
                again[row.integer(0)] = arrivals.back();
            }
        });
    for (const auto& [count, ids] : idsByCount) {
        connection.execute(
            workspace.sql("UPDATE @webhook_events SET times_received = times_received + ? WHERE id IN ?"),
            {count, ids});
    }
    for (const auto& [id, arrival] : again) {
        connection.execute(workspace.sql("UPDATE @webhook_events SET handling = ?, state = 'waiting', due_at "
                                         "= ?, trying_since = ? WHERE id = ?"),
                           {codeOf(arrival->handling), now, now, id});
    }
    return again;
}

void storeBodies(const Workspace& workspace, const Stored& stored, Moment now) {
    upsert(workspace, "webhook_bodies", "event_id",
           "event_id, stored_at, body, signature, timed_signature, origin",
           pluck(stored, [&](const auto& entry) {
               const SignedBody& webhook = entry.second->webhook;
               return Values{entry.first,
                             now,
                             webhook.body,
                             webhook.signature,
                             webhook.timedSignature,
                             webhook.origin.join('\n')};
           }));
}

void storeReturns(const Workspace& workspace, const Stored& stored) {
    std::vector<Values> rows;
    for (const auto& [id, arrival] : stored) {
        if (const auto& notice = arrival->event.returned) {
            rows.push_back(
                {id, arrival->event.reference,
                 notice->dispute ? Value(static_cast<std::uint64_t>(*notice->dispute)) : Value(std::nullopt),
                 notice->amountMinor, notice->status, notice->resolution});
        }
    }
    workspace.connection().insertRows(
        workspace.sql(
            "INSERT INTO @webhook_returns (event_id, reference, dispute_id, amount, status, resolution)"),
        rows);
}

} // namespace

WorkQueue Inbox::queue(Handling handling) const {
    return {m_workspace, "webhook_events", fill("handling = '%1'", codeOf(handling))};
}

bool Inbox::store(const WebhookEvent& event, const SignedBody& webhook, Handling handling, Moment now) {
    const Arrival arrival{event, webhook, handling};
    return store({&arrival}, FirstAttempt::AnyWorker, now).front().isNew;
}

std::vector<Receipt> Inbox::store(const std::vector<const Arrival*>& arrivals, FirstAttempt first,
                                  Moment now) {
    Copies copies;
    for (const Arrival* arrival : arrivals) {
        // As the database will give it back: in UTF-8, and on PostgreSQL without U+0000.
        copies[QString(arrival->event.markerId.toUtf8().replace('\0', '?'))].push_back(arrival);
    }
    Transaction transaction(m_workspace.connection());
    const Stored inserted = insertEvents(m_workspace, copies, first, now);
    Stored toWorkOn = copies.empty() ? Stored() : countRepeats(m_workspace, copies, now);
    toWorkOn.insert(inserted.begin(), inserted.end());
    storeBodies(m_workspace, toWorkOn, now);
    storeReturns(m_workspace, inserted);
    transaction.commit();
    return pluck(arrivals, [&](const Arrival* arrival) {
        const auto row = std::ranges::find(inserted, arrival, &Stored::value_type::second);
        Receipt receipt{.isNew = row != inserted.end()};
        if (receipt.isNew && isLeased(*arrival, first)) {
            receipt.lease = {.id = row->first,
                             .number = 1,
                             .tryingSince = now,
                             .startedAt = now,
                             .body = arrival->webhook.body};
        }
        return receipt;
    });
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

std::vector<WorkAttempt> Inbox::attemptsAt(const InboxEvent& event) const {
    std::vector<WorkAttempt> attempts = queue(event.handling).attempts(static_cast<std::int64_t>(event.id));
    // One that was leased as the event was stored has no row until it ends.
    if (event.progress.attempts > 0 && !contains(attempts, 1, &WorkAttempt::number)) {
        attempts.insert(attempts.begin(), {1, event.receivedAt});
    }
    return attempts;
}

std::optional<SignedBody> Inbox::bodyOf(EventId id) {
    const auto found = bodiesOf({static_cast<std::int64_t>(id)});
    return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

std::map<EventId, SignedBody> Inbox::bodiesOf(const Value::Integers& ids) {
    std::map<EventId, SignedBody> bodies;
    if (ids.empty()) {
        return bodies;
    }
    m_workspace.connection().query(m_workspace.sql("SELECT event_id, body, signature, timed_signature, "
                                                   "origin FROM @webhook_bodies WHERE event_id IN ?"),
                                   {ids}, [&](const Row& row) {
                                       bodies[EventId{row.integer(0)}] = {
                                           row.blob(1), row.blob(2), row.blob(3), row.blob(4).split('\n')};
                                   });
    return bodies;
}

std::map<Reference, std::vector<ReturnNotice>> Inbox::returnsOf(const std::vector<Reference>& references) {
    std::map<Reference, std::vector<ReturnNotice>> notices;
    m_workspace.connection().query(
        m_workspace.sql("SELECT dispute_id, amount, status, resolution, reference FROM @webhook_returns "
                        "WHERE reference IN ?"),
        {references}, [&](const Row& row) {
            notices[Reference(row.text(4))].push_back(
                {row.isNull(0) ? std::nullopt : std::optional(static_cast<DisputeId>(row.integer(0))),
                 row.optionalInteger(1), row.text(2), row.text(3)});
        });
    return notices;
}

std::int64_t Inbox::purgeBodies(Moment now) {
    // An event that is still waiting was acknowledged, and its body is all there is of it.
    const QString old =
        m_workspace.sql("SELECT event_id FROM @webhook_bodies WHERE stored_at < ? AND event_id NOT IN "
                        "(SELECT id FROM @webhook_events WHERE state = 'waiting') LIMIT ?");
    const Values values{now - bodyLife, purgeBatch};
    if (!m_workspace.connection().integer(old, values)) {
        return 0;
    }
    return m_workspace.connection().execute(
        m_workspace.sql(fill("DELETE FROM @webhook_bodies WHERE event_id IN (%1)", old)), values);
}

} // namespace chargeonce
