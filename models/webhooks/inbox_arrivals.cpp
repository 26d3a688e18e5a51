#include "models/core/collections.h"
#include "models/webhooks/inbox.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

/// Arrivals that have a row, by its id.
using Stored = std::map<EventId, const Arrival*>;
/// The arrivals of each event, by its marker id. Writing in this order keeps two batches from a deadlock.
using Copies = std::map<QString, std::vector<const Arrival*>>;

/// As the database will give it back: in UTF-8, and on PostgreSQL without U+0000.
QString asStored(const QString& markerId) {
    return markerId.toUtf8().replace('\0', '?');
}

/// Release 0.2.0 stored an event under its name and `data.id`. One with the same body stays under that id.
std::map<const Arrival*, QString> formerIdsOf(const Workspace& workspace, BodyStore& store,
                                              const std::vector<const Arrival*>& arrivals) {
    std::multimap<QString, const Arrival*> candidates;
    for (const Arrival* arrival : arrivals) {
        if (!arrival->event.formerMarkerId.isEmpty()) {
            candidates.emplace(asStored(arrival->event.formerMarkerId), arrival);
        }
    }
    if (candidates.empty()) {
        return {};
    }
    using Event = std::pair<EventId, QString>;
    const auto events = workspace.connection().rows(
        workspace.sql("SELECT id, marker_id FROM @webhook_events WHERE marker_id IN ?"),
        {toTexts(pluck(candidates, [](const auto& entry) { return entry.first; }))},
        [](const Row& row) { return Event(EventId{row.integer(0)}, row.text(1)); });
    auto bodies = store.load(pluck(events, &Event::first));
    std::map<const Arrival*, QString> formerIds;
    for (const auto& [id, markerId] : events) {
        const StoredBody& stored = bodies[id];
        for (auto [each, end] = candidates.equal_range(markerId); each != end; ++each) {
            const QByteArray& body = each->second->webhook.body;
            if (stored.webhook.body == (stored.isExact ? body : masked(body))) {
                formerIds[each->second] = markerId;
            }
        }
    }
    return formerIds;
}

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
                         const Arrival& arrival = *entry.second.front();
                         const WorkState state =
                             arrival.handling == Handling::Keep ? WorkState::Done : WorkState::Waiting;
                         const int tries = isLeased(arrival, first) ? 1 : 0;
                         const Moment dueAt = now + tries * leaseLength;
                         return Values{entry.first,
                                       arrival.event.name,
                                       arrival.event.reference,
                                       now,
                                       1,
                                       codeOf(arrival.handling),
                                       codeOf(state),
                                       tries,
                                       "",
                                       dueAt,
                                       now};
                     }),
               "ON CONFLICT (marker_id) DO NOTHING RETURNING id, marker_id", [&](const Row& row) {
                   auto& arrivals = copies.at(row.text(1));
                   inserted[EventId{row.integer(0)}] = arrivals.front();
                   arrivals.erase(arrivals.begin());
               });
    std::erase_if(copies, [](const auto& entry) { return entry.second.empty(); });
    return inserted;
}

/// An event that has come again.
struct Repeat {
    EventId id{};
    const Arrival* latest = nullptr;
    Handling handling = Handling::Keep;
    WorkProgress progress;
    bool isReplay = false;

    bool isToBeWorkedOn() const {
        if (latest->handling == Handling::Keep) {
            return false;
        }
        // One that was finished under other settings, or for want of an order, is handled as they now ask.
        const bool isRerouted = handling != latest->handling && handling != Handling::Fulfill;
        return isReplay ||
               (progress.state == WorkState::Done ? isRerouted : progress.state != WorkState::Waiting);
    }
};

void reopen(const Workspace& workspace, const Repeat& repeat, Moment now) {
    // An attempt may be under way, and must not get a second one beside it.
    const bool mayBeLeased =
        repeat.progress.state == WorkState::Waiting && repeat.progress.dueAt <= now + leaseLength;
    const bool wasForwarded =
        repeat.handling == Handling::Forward && repeat.progress.state == WorkState::Done;
    workspace.connection().execute(
        workspace.sql(fill("UPDATE @webhook_events SET handling = ?, state = 'waiting', due_at = ?, "
                           "trying_since = ?%1 WHERE id = ?",
                           repeat.isReplay
                               ? ", is_forwarded = 0, replays = replays + 1, replay_expected_until = 0"
                           : wasForwarded ? ", is_forwarded = 1"
                                          : "")),
        {codeOf(mayBeLeased ? repeat.handling : repeat.latest->handling),
         mayBeLeased ? repeat.progress.dueAt : now, now, numberOf(repeat.id)});
}

/// Counts the repeats, and gives those whose events are to be worked on again.
Stored countRepeats(const Workspace& workspace, const Copies& copies, Moment now) {
    Connection& connection = workspace.connection();
    std::map<std::size_t, Value::Integers> idsByCount;
    const auto repeats = connection.rows(
        workspace.sql(fill("SELECT id, marker_id, handling, replay_expected_until, %1 FROM @webhook_events "
                           "WHERE marker_id IN ? ORDER BY id%2",
                           WorkQueue::progressColumns,
                           connection.dialect() == Dialect::Postgres ? " FOR UPDATE" : "")),
        {toTexts(pluck(copies, [](const auto& entry) { return entry.first; }))}, [&](const Row& row) {
            const auto& arrivals = copies.at(row.text(1));
            idsByCount[arrivals.size()].push_back(row.integer(0));
            return Repeat{.id = EventId{row.integer(0)},
                          .latest = arrivals.back(),
                          .handling = fromCode<Handling>(row.text(2)).value_or(Handling::Keep),
                          .progress = WorkQueue::readProgress(row, 4),
                          .isReplay =
                              now < row.moment(3) || std::ranges::any_of(arrivals, &Arrival::isReplay)};
        });
    for (const auto& [count, ids] : idsByCount) {
        connection.execute(
            workspace.sql("UPDATE @webhook_events SET times_received = times_received + ? WHERE id IN ?"),
            {count, ids});
    }
    Stored again;
    for (const Repeat& repeat : repeats) {
        if (repeat.isToBeWorkedOn()) {
            reopen(workspace, repeat, now);
            again[repeat.id] = repeat.latest;
        }
    }
    return again;
}

void storeReturns(const Workspace& workspace, const Stored& stored) {
    std::vector<Values> rows;
    for (const auto& [id, arrival] : stored) {
        if (const auto& notice = arrival->event.returned) {
            rows.push_back(
                {numberOf(id), arrival->event.reference,
                 notice->dispute ? Value(static_cast<std::uint64_t>(*notice->dispute)) : Value(std::nullopt),
                 notice->amountMinor, notice->status, notice->resolution,
                 notice->refund ? toText(static_cast<std::uint64_t>(*notice->refund)) : QString()});
        }
    }
    workspace.connection().insertRows(workspace.sql("INSERT INTO @webhook_returns (event_id, reference, "
                                                    "dispute_id, amount, status, resolution, refund_id)"),
                                      rows);
}

} // namespace

bool Inbox::store(const WebhookEvent& event, const SignedBody& webhook, Handling handling, Moment now) {
    const Arrival arrival{event, webhook, handling};
    return store({&arrival}, FirstAttempt::AnyWorker, now).front().isNew;
}

std::vector<Receipt> Inbox::store(const std::vector<const Arrival*>& arrivals, FirstAttempt first,
                                  Moment now) {
    const auto formerIds = formerIdsOf(m_workspace, m_bodies, arrivals);
    Copies copies;
    for (const Arrival* arrival : arrivals) {
        const auto former = formerIds.find(arrival);
        copies[former != formerIds.end() ? former->second : asStored(arrival->event.markerId)].push_back(
            arrival);
    }
    Transaction transaction(m_workspace.connection());
    const Stored inserted = insertEvents(m_workspace, copies, first, now);
    Stored toWorkOn = copies.empty() ? Stored() : countRepeats(m_workspace, copies, now);
    toWorkOn.insert(inserted.begin(), inserted.end());
    std::map<EventId, const SignedBody*> webhooks;
    for (const auto& [id, arrival] : toWorkOn) {
        webhooks[id] = &arrival->webhook;
    }
    m_bodies.save(webhooks, now);
    storeReturns(m_workspace, inserted);
    transaction.commit();
    return pluck(arrivals, [&](const Arrival* arrival) {
        const auto row = std::ranges::find(inserted, arrival, &Stored::value_type::second);
        Receipt receipt{.isNew = row != inserted.end()};
        if (receipt.isNew && isLeased(*arrival, first)) {
            receipt.lease = {.id = numberOf(row->first),
                             .number = 1,
                             .tryingSince = now,
                             .startedAt = now,
                             .body = arrival->webhook.body};
        }
        return receipt;
    });
}

} // namespace chargeonce
