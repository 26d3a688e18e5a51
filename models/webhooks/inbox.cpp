#include "models/webhooks/inbox.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr Duration longestResend = 1h;

QString eventColumns() {
    return fill(
        "id, name, marker_id, reference, received_at, times_received, handling, is_forwarded, replays, %1",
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
            .progress = WorkQueue::readProgress(row, 9),
            .isForwarded = row.integer(7) != 0,
            .replays = row.integer(8)};
}

} // namespace

WorkQueue Inbox::queue(Handling handling) const {
    return {m_workspace, "webhook_events", fill("handling = '%1'", codeOf(handling))};
}

void Inbox::reroutePayments(Handling handling) {
    m_workspace.connection().execute(m_workspace.sql("UPDATE @webhook_events SET handling = ? WHERE state IN "
                                                     "? AND handling <> ? AND name = 'charge.success'"),
                                     {codeOf(handling),
                                      QStringList{codeOf(WorkState::Waiting), codeOf(WorkState::Failed)},
                                      codeOf(handling)});
}

void Inbox::setHandling(const std::vector<EventId>& ids, Handling handling) {
    if (!ids.empty()) {
        m_workspace.connection().execute(
            m_workspace.sql("UPDATE @webhook_events SET handling = ? WHERE id IN ?"),
            {codeOf(handling), pluck(ids, numberOf)});
    }
}

void Inbox::markFulfilled(const std::vector<EventId>& ids) {
    if (!ids.empty()) {
        m_workspace.connection().execute(
            m_workspace.sql("UPDATE @webhook_events SET state = 'done', outcome = 'already_fulfilled' WHERE "
                            "id IN ? AND state = 'refused'"),
            {pluck(ids, numberOf)});
    }
}

void Inbox::markForwarded(const std::vector<EventId>& ids) {
    if (!ids.empty()) {
        m_workspace.connection().execute(
            m_workspace.sql("UPDATE @webhook_events SET is_forwarded = 1 WHERE id IN ?"),
            {pluck(ids, numberOf)});
    }
}

void Inbox::expectReplays(const std::vector<TransactionId>& payments) {
    // One at a time, so that it cannot deadlock with the gateway's batches.
    for (const TransactionId payment : payments) {
        m_workspace.connection().execute(
            m_workspace.sql("UPDATE @webhook_events SET replay_expected_until = ? WHERE marker_id = ?"),
            {currentTime() + longestResend, toText(payment)});
    }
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

std::vector<InboxEvent> Inbox::get(const std::vector<EventId>& ids) {
    if (ids.empty()) {
        return {};
    }
    const auto found = m_workspace.connection().rows(
        m_workspace.sql(fill("SELECT %1 FROM @webhook_events WHERE id IN ? ORDER BY id", eventColumns())),
        {pluck(ids, numberOf)}, readEvent);
    return pluck(ids, [&](EventId id) {
        const auto event = std::ranges::lower_bound(found, id, {}, &InboxEvent::id);
        if (event == found.end() || event->id != id) {
            throw Failure(FailureKind::Invalid, fill("There is no event %1.", numberOf(id)));
        }
        return *event;
    });
}

std::vector<InboxEvent> Inbox::refusedWithAlert() {
    return m_workspace.connection().rows(
        m_workspace.sql(
            fill("SELECT %1 FROM @webhook_events WHERE state = 'refused' AND EXISTS (SELECT 1 FROM "
                 "@alerts WHERE anchor = 'event ' || marker_id AND closed_at IS NULL)",
                 eventColumns())),
        {}, readEvent);
}

std::int64_t Inbox::countRefused(const QString& outcome) {
    return m_workspace.connection()
        .integer(
            m_workspace.sql("SELECT count(*) FROM @webhook_events WHERE state = 'refused' AND outcome = ?"),
            {outcome})
        .value_or(0);
}

std::vector<WorkAttempt> Inbox::attemptsAt(const InboxEvent& event) const {
    std::vector<WorkAttempt> attempts = queue(event.handling).attempts(static_cast<std::int64_t>(event.id));
    // One that was leased as the event was stored has no row until it ends.
    if (event.progress.attempts > 0 && !contains(attempts, 1, &WorkAttempt::number)) {
        attempts.insert(attempts.begin(), {1, event.receivedAt});
    }
    return attempts;
}

std::optional<QByteArray> Inbox::exactBodyOf(TransactionId payment) {
    const auto stored = m_bodies.load(m_workspace.connection().rows(
        m_workspace.sql("SELECT id FROM @webhook_events WHERE marker_id = ?"), {toText(payment)},
        [](const Row& row) { return EventId{row.integer(0)}; }));
    return !stored.empty() && stored.begin()->second.isExact
               ? std::optional(stored.begin()->second.webhook.body)
               : std::nullopt;
}

std::map<Reference, std::vector<ReturnNotice>> Inbox::returnsOf(const std::vector<Reference>& references) {
    std::map<Reference, std::vector<ReturnNotice>> notices;
    m_workspace.connection().query(
        m_workspace.sql(
            "SELECT dispute_id, amount, status, resolution, reference, refund_id FROM @webhook_returns "
            "WHERE reference IN ? ORDER BY event_id"),
        {references}, [&](const Row& row) {
            notices[Reference(row.text(4))].push_back(
                {row.isNull(0) ? std::nullopt : std::optional(static_cast<DisputeId>(row.integer(0))),
                 row.optionalInteger(1), row.text(2), row.text(3), refundIdIn(row.text(5))});
        });
    return notices;
}

} // namespace chargeonce
