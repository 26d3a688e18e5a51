#pragma once

#include "models/delivery/work_record.h"

namespace chargeonce {

enum class EventId : std::int64_t {};
constexpr std::int64_t numberOf(EventId id) {
    return static_cast<std::int64_t>(id);
}

/// What the gateway does with a stored event.
enum class Handling { Fulfill, Forward, Keep };
constexpr auto namesOf(Handling /*tag*/) {
    return std::to_array<EnumName<Handling>>({{Handling::Fulfill, "fulfill", "Fulfill"},
                                              {Handling::Forward, "forward", "Forward"},
                                              {Handling::Keep, "keep", "Store only"}});
}

struct InboxEvent {
    EventId id{};
    QString name; ///< "charge.success".
    QString markerId;
    Reference reference;
    Moment receivedAt;
    std::int64_t timesReceived = 1;
    Handling handling = Handling::Keep;
    WorkProgress progress;
    /// The least advanced of the deliveries that its charge queued.
    std::optional<WorkState> delivery;
    bool isForwarded = false; ///< Of a payment that had no order: the shop has taken it.
    std::int64_t replays = 0; ///< How often a person has had it sent again.

    bool isPayment() const { return name == u"charge.success"; }
    friend bool operator==(const InboxEvent&, const InboxEvent&) = default;
};

struct InboxFilter {
    std::optional<WorkState> state;
    QString search; ///< Any part of the event's name, its reference or its marker id.
};

} // namespace chargeonce
