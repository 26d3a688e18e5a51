#pragma once

#include "models/core/money.h"
#include "models/fulfillment/repair_kind.h"
#include "models/paystack/webhook_history.h"

namespace chargeonce {

enum class RunId : qint64 {};

inline QString toText(RunId id) {
    return toText(static_cast<std::int64_t>(id));
}

enum class ItemState { Waiting, Started, Repaired, Accepted, AlreadyDone, NoEffect, Refused, Unknown };
constexpr auto namesOf(ItemState /*tag*/) {
    using enum ItemState;
    return std::to_array<EnumName<ItemState>>({{Waiting, "waiting", "Not tried"},
                                               {Started, "started", "Under way"},
                                               {Repaired, "repaired", "Repaired"},
                                               {Accepted, "accepted", "Accepted"},
                                               {AlreadyDone, "already_done", "Already done"},
                                               {NoEffect, "no_effect", "No effect"},
                                               {Refused, "refused", "Refused"},
                                               {Unknown, "unknown", "Unknown"}});
}

/// The outcome of a replay that is left out because the shop has recorded its webhook.
constexpr auto markerExists = "marker_exists";

/// One payment, or one event of another type. In a preview, `Waiting` means that it will be tried.
struct RunItem {
    std::int64_t number = 0; ///< From 1.
    Reference reference;     ///< Empty unless it is a payment.
    PaystackEventId event;   ///< Empty unless Paystack is known to have it.
    QString eventName = paymentEvent;
    QString orders; ///< "12, 13".
    std::optional<Money> amount;
    ItemState state = ItemState::Waiting;
    QString outcome; ///< A code, finer than the state: "not_paid".
    QString summary; ///< What will happen or did, and why.
    Moment changedAt;

    bool isPayment() const { return eventName == QLatin1String(paymentEvent); }
    QString subject() const { return isPayment() ? reference.text() : fill("%1 %2", eventName, event); }
};

using ItemCounts = std::map<ItemState, std::int64_t>;

enum class RunState { Running, Paused, Stopped, Interrupted, Cancelled, Finished };
constexpr auto namesOf(RunState /*tag*/) {
    using enum RunState;
    return std::to_array<EnumName<RunState>>({{Running, "running", "Running"},
                                              {Paused, "paused", "Paused"},
                                              {Stopped, "stopped", "Stopped itself"},
                                              {Interrupted, "interrupted", "Interrupted"},
                                              {Cancelled, "cancelled", "Cancelled"},
                                              {Finished, "finished", "Finished"}});
}

constexpr int defaultItemsPerSecond = 10;
constexpr int maxItemsPerSecond = 200;
constexpr std::size_t maxRunItems = 100'000;

struct RunSettings {
    RepairKind kind = RepairKind::Replay;
    bool signsHere = false; ///< Even where Paystack could resend.
    int perSecond = defaultItemsPerSecond;
};

struct Run {
    RunId id{};
    RunSettings settings;
    QString selection; ///< In words.
    QString reason;
    QString osUser;
    Moment createdAt;
    RunState state = RunState::Paused;
    QString note; ///< Why it stopped itself.
    ItemCounts counts;

    std::int64_t count(ItemState wanted) const { return counts.contains(wanted) ? counts.at(wanted) : 0; }
    std::int64_t left() const { return count(ItemState::Waiting) + count(ItemState::Started); }
    std::int64_t total() const;
    bool isOver() const { return state == RunState::Cancelled || state == RunState::Finished; }
};

ItemCounts countsOf(const std::vector<RunItem>& items);
/// "12 repaired, 3 refused".
QString countsText(const ItemCounts& counts);

} // namespace chargeonce
