#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/money.h"

namespace chargeonce {

enum class OrderState { Open, Fulfilled, Cancelled, Unknown };
constexpr auto namesOf(OrderState /*tag*/) {
    return std::to_array<EnumName<OrderState>>({{OrderState::Open, "open", "Open"},
                                                {OrderState::Fulfilled, "fulfilled", "Fulfilled"},
                                                {OrderState::Cancelled, "cancelled", "Cancelled"},
                                                {OrderState::Unknown, "unknown", "Unmapped status"}});
}

struct Order {
    OrderId id;
    Reference reference;
    Email email;
    std::optional<Money> total; ///< Empty without an amount column, or where the cell cannot be read.
    QString status;             ///< The shop's own word.
    OrderState state = OrderState::Unknown;
    std::optional<Moment> createdAt;
    std::optional<Moment> paidAt;
    Reference storedPayment; ///< The reference in its `payment_data`.

    friend bool operator==(const Order&, const Order&) = default;
};

/// A row of the shop's processed-webhooks table.
struct Marker {
    QString id; ///< The row's own key; the event id where the table has none.
    QString eventId;
    QString eventType;
    Reference reference;
    std::optional<Moment> processedAt;

    friend bool operator==(const Marker&, const Marker&) = default;
};

} // namespace chargeonce
