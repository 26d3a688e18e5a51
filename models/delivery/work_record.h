#pragma once

#include "models/core/enum_names.h"
#include "models/core/ids.h"
#include "models/core/moment.h"

namespace chargeonce {

/// Of a stored event or a delivery.
enum class WorkState {
    Waiting, ///< For its first attempt or its next, or in the middle of one.
    Done,
    Refused, ///< A charge.success that may not fulfill its order.
    Failed,  ///< Given up on. A person can retry it.
};
constexpr auto namesOf(WorkState /*tag*/) {
    return std::to_array<EnumName<WorkState>>({{WorkState::Waiting, "waiting", "Waiting"},
                                               {WorkState::Done, "done", "Done"},
                                               {WorkState::Refused, "refused", "Refused"},
                                               {WorkState::Failed, "failed", "Gave up"}});
}

struct WorkAttempt {
    std::int64_t number = 0; ///< From 1.
    Moment startedAt;
    std::optional<Moment> finishedAt; ///< Empty while it runs, or if a crash cut it off.
    QString outcome;                  ///< A fulfillment's outcome code, "HTTP 200", or "error".
    QString detail;                   ///< A sentence.

    friend bool operator==(const WorkAttempt&, const WorkAttempt&) = default;
};

struct WorkProgress {
    WorkState state = WorkState::Waiting;
    std::int64_t attempts = 0;
    QString outcome; ///< Of the last attempt that finished.
    Moment dueAt;    ///< Of the next attempt, while it is waiting.

    friend bool operator==(const WorkProgress&, const WorkProgress&) = default;
};

enum class DeliveryId : std::int64_t {};

/// The request that tells the shop of one fulfilled order.
struct Delivery {
    DeliveryId id{};
    OrderId orderId;
    Reference reference;
    QString idempotencyKey;
    QByteArray body; ///< Holds no authorization code.
    Moment queuedAt;
    WorkProgress progress;

    friend bool operator==(const Delivery&, const Delivery&) = default;
};

} // namespace chargeonce
