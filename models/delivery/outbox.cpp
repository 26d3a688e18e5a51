#include "models/delivery/outbox.h"

#include "models/core/collections.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {
namespace {

QByteArray bodyFor(const Order& order, const Charge& charge) {
    const Money total = order.total.value_or(charge.credited());
    return QJsonDocument(QJsonObject{{"event", "order.fulfilled"},
                                     {"order_id", order.id.text()},
                                     {"reference", charge.reference.text()},
                                     {"transaction_id", toText(charge.id)},
                                     {"amount_minor", qint64{total.minor}},
                                     {"currency", total.currency.code()},
                                     {"email", (order.email.isEmpty() ? charge.email : order.email).text()},
                                     {"paid_at", isoText(charge.happenedAt())},
                                     {"mode", codeOf(charge.isLive ? Mode::Live : Mode::Test)}})
        .toJson(QJsonDocument::Compact);
}

} // namespace

void Outbox::add(const std::vector<Owed>& owed) {
    const Moment now = currentTime();
    m_workspace.connection().insertRows(
        m_workspace.sql(
            "INSERT INTO @deliveries (order_id, reference, idempotency_key, body, queued_at, state, "
            "tries, outcome, due_at, trying_since)"),
        pluck(owed,
              [&](const Owed& each) {
                  const auto& [order, charge] = each;
                  const QString key = "deliver_order_" + QUrl::toPercentEncoding(order->id.text());
                  return Values{order->id, charge->reference,
                                key,       bodyFor(*order, *charge),
                                now,       codeOf(WorkState::Waiting),
                                0,         "",
                                now,       now};
              }),
        "ON CONFLICT (order_id) DO UPDATE SET reference = excluded.reference, body = excluded.body, state = "
        "excluded.state, due_at = excluded.due_at, trying_since = excluded.trying_since");
}

void Outbox::markDeliveredByHand(const std::vector<OrderId>& orders) {
    m_workspace.connection().execute(
        m_workspace.sql("UPDATE @deliveries SET state = 'done', outcome = 'by hand' "
                        "WHERE order_id IN ? AND state <> 'done'"),
        {orders});
}

std::optional<WorkState> Outbox::lockState(const OrderId& order) {
    std::optional<WorkState> state;
    m_workspace.connection().execute(
        m_workspace.sql("UPDATE @deliveries SET tries = tries WHERE order_id = ? RETURNING state"), {order},
        [&](const Row& row) { state = fromCode<WorkState>(row.text(0)); });
    return state;
}

std::vector<Delivery> Outbox::select(const QString& condition, const Values& values) {
    return m_workspace.connection().rows(
        m_workspace.sql(fill("SELECT id, order_id, reference, idempotency_key, body, queued_at, %1 "
                             "FROM @deliveries WHERE %2 ORDER BY id",
                             WorkQueue::progressColumns, condition)),
        values, [](const Row& row) {
            return Delivery{.id = DeliveryId{row.integer(0)},
                            .orderId = OrderId(row.text(1)),
                            .reference = Reference(row.text(2)),
                            .idempotencyKey = row.text(3),
                            .body = row.blob(4),
                            .queuedAt = row.moment(5),
                            .progress = WorkQueue::readProgress(row, 6)};
        });
}

Delivery Outbox::get(DeliveryId id) {
    return get(std::vector{id}).front();
}

std::vector<Delivery> Outbox::get(const std::vector<DeliveryId>& ids) {
    const auto found =
        select("id IN ?", {pluck(ids, [](DeliveryId id) { return static_cast<std::int64_t>(id); })});
    return pluck(ids, [&](DeliveryId id) {
        const auto delivery = std::ranges::lower_bound(found, id, {}, &Delivery::id);
        if (delivery == found.end() || delivery->id != id) {
            throw Failure(FailureKind::Invalid,
                          fill("There is no delivery %1.", static_cast<std::int64_t>(id)));
        }
        return *delivery;
    });
}

std::optional<Delivery> Outbox::ofOrder(const OrderId& order) {
    const auto found = select("order_id = ?", {order});
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Delivery> Outbox::ofCharges(const std::vector<Reference>& references) {
    return references.empty() ? std::vector<Delivery>() : select("reference IN ?", {references});
}

} // namespace chargeonce
