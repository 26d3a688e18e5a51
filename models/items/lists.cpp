#include "models/items/lists.h"

#include "models/items/standings.h"
#include "models/keys/key_alerts.h"
#include "models/keys/key_reports.h"
#include "models/webhooks/inbox_reports.h"

namespace chargeonce {
namespace {

using enum ColumnStyle;

QString subjectOf(const Finding& finding) {
    if (finding.advice.action == NextAction::ShowKeys) {
        return keyFilterOf(finding).route;
    }
    if (!finding.customer.isEmpty()) {
        return finding.customer.text();
    }
    if (!finding.orderIds.empty()) {
        return fill("Order %1", finding.orderIds.front());
    }
    return toTexts(finding.references).join(", ");
}

TableRow alertRow(const Alert& alert) {
    const Finding& finding = alert.finding;
    const bool hasAmount = finding.amount.currency != Currency();
    const QString state = alert.state == AlertState::New ? QString() : labelOf(alert.state) + " · ";
    return {alertKey(alert.id),
            {{labelOf(finding.kind), state + subjectOf(finding)},
             {alert.isOpen() ? standingOf(finding.severity) : standingOf(alert.state)},
             {hasAmount ? CellValue(finding.amount) : CellValue(), TimeSince{finding.span.to}}}};
}

TableRow orderRow(const Order& order) {
    const Standing state = order.state == OrderState::Unknown && !order.status.isEmpty()
                               ? Standing{order.status, toneOf(order.state)}
                               : standingOf(order.state);
    return {order.id.text(),
            {{order.id.text()},
             {order.reference.text()},
             {order.email.text()},
             {state},
             {orBlank(order.total)},
             {orBlank(order.createdAt)}}};
}

TableRow markerRow(const Marker& marker) {
    return {marker.id,
            {{marker.eventType}, {marker.reference.text()}, {marker.eventId}, {orBlank(marker.processedAt)}}};
}

TableRow inboxRow(const InboxEvent& event) {
    return {toText(static_cast<std::int64_t>(event.id)),
            {{event.name},
             {event.reference.text()},
             {standingOf(event)},
             {event.delivery ? deliveryStanding(*event.delivery) : CellValue()},
             {groupedText(event.timesReceived)},
             {TimeSince{event.receivedAt}}}};
}

TableRow keyRow(const KeyRecord& key) {
    return {key.id.route() + u'\n' + key.id.key,
            {{key.id.key},
             {key.id.route()},
             {standingOf(key.stateAt(currentTime()))},
             {key.response && key.response->status > 0 ? toText(key.response->status) : QString()},
             {key.hasClaimTime() ? TimeSince{key.claimedAt} : CellValue()},
             {key.hasExpiry() ? TimeUntil{key.expiresAt} : CellValue()}}};
}

TableRow referenceKeyRow(const ReferenceKey& key) {
    const Order& order = key.order;
    return {order.id.text(),
            {{order.reference.text()},
             {standingOf(key.state)},
             {order.id.text()},
             {key.charge ? key.charge->statusLabel() : QString()},
             {orBlank(order.total)},
             {orBlank(order.createdAt)}}};
}

/// The mirror's lists are empty until it is built, which must not read as "no orders".
PageReader onceMirrored(const PageReader& reader) {
    return [reader](Session& session, const PageRequest& request) {
        return session.mirror().isBuilt() ? reader(session, request) : std::nullopt;
    };
}

} // namespace

std::vector<TableColumn> alertColumns() {
    return {{"Alert", 0, Strong, "About"},
            {"Severity", 104, Plain, {}, SortBy::Usual},
            {"Amount", 124, Figure, "Happened", SortBy::Amount}};
}

QString alertKey(AlertId id) {
    return toText(static_cast<std::int64_t>(id));
}

PageReader alertReader(const AlertFilter& filter) {
    return [filter](Session& session, const PageRequest& request) {
        return toRows(session.alerts().list(filter, request), alertRow);
    };
}

std::vector<TableColumn> orderColumns() {
    return {{"Order", 90, Strong},
            {"Reference", 150, Code},
            {"Customer"},
            {"Status", 112},
            {"Amount", 116, Figure, {}, SortBy::Amount},
            {"Created", 112, Muted, {}, SortBy::Usual}};
}

PageReader orderReader(const OrderFilter& filter) {
    return onceMirrored([filter](Session& session, const PageRequest& request) {
        return toRows(session.mirror().orders(filter, request), orderRow);
    });
}

std::vector<TableColumn> markerColumns() {
    return {{"Event", 190, Strong},
            {"Reference", 0, Code},
            {"Event id", 0, Code},
            {"Processed", 130, Muted, {}, SortBy::Usual}};
}

PageReader markerReader(const QString& search) {
    return onceMirrored([search](Session& session, const PageRequest& request) {
        return toRows(session.mirror().markers(search, request), markerRow);
    });
}

std::vector<TableColumn> inboxColumns() {
    return {{"Event", 0, Strong}, {"Reference", 0, Code}, {"State", 122},
            {"Delivery", 122},    {"Copies", 68, Muted},  {"Received", 104, Muted, {}, SortBy::Usual}};
}

PageReader inboxReader(const InboxFilter& filter) {
    return [filter](Session& session, const PageRequest& request) {
        return toRows(listInbox(session, filter, request), inboxRow);
    };
}

std::vector<TableColumn> keyColumns() {
    return {{"Key", 0, Code}, {"Route", 140},          {"State", 122},
            {"Answer", 72},   {"Claimed", 104, Muted}, {"Time left", 84, Muted}};
}

PageReader keyReader(const KeyFilter& filter) {
    return [filter](Session& session, const PageRequest& request) {
        return toRows(listKeys(session, filter, request), keyRow);
    };
}

std::vector<TableColumn> referenceKeyColumns() {
    return {{"Reference", 0, Code}, {"State", 122},          {"Order", 80},
            {"At Paystack", 120},   {"Amount", 120, Figure}, {"Created", 116, Muted}};
}

PageReader referenceKeyReader(const ReferenceKeyFilter& filter) {
    return onceMirrored([filter](Session& session, const PageRequest& request) {
        return toRows(listReferenceKeys(session, filter, request), referenceKeyRow);
    });
}

} // namespace chargeonce
