#include "models/delivery/held_delivery.h"

#include "models/core/collections.h"
#include "models/domain/delivery_hold.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

namespace chargeonce {
namespace {

constexpr Duration shortestPause = 2s;
constexpr Duration longestPause = 5min;

/// A webhook may not say which of the listed refunds has failed, and with no console running nothing else
/// would ask Paystack.
void rereadFailedRefunds(Session& session, const std::vector<Reference>& references) {
    for (const auto& [reference, notices] : Inbox(session.workspace()).returnsOf(references)) {
        const auto stored = session.charges().byReference({reference});
        if (stored.empty() || std::ranges::none_of(stored.front().refunds, &Refund::isUnfinished) ||
            std::ranges::count(notices, QString("failed"), &ReturnNotice::status) <=
                std::ranges::count_if(stored.front().refunds, &Refund::hasFailed)) {
            continue;
        }
        if (auto verified = session.backgroundPaystack().verify(reference)) {
            session.backgroundPaystack().addReturns(verified->charge);
            session.charges().save({verified->charge}, currentTime());
        }
    }
}

} // namespace

std::optional<AttemptPlan> planIfHeld(const Delivery& delivery, const Sale& sale) {
    const QString why = whyDeliveryIsHeld(sale);
    if (why.isEmpty()) {
        return std::nullopt;
    }
    const AttemptResult held{
        WorkState::Waiting, heldOutcome, why,
        std::clamp<Duration>((currentTime() - delivery.queuedAt) / 4, shortestPause, longestPause)};
    if (delivery.progress.outcome != heldOutcome) {
        return held;
    }
    return [held, references = pluck(sale.paid(), &Charge::reference)](Session& session,
                                                                       HttpClient& /*client*/) {
        if (const auto reread = attempt([&] { rereadFailedRefunds(session, references); }); !reread) {
            qWarning("held delivery: %s", qUtf8Printable(reread.error().message()));
        }
        return AttemptResult(held);
    };
}

Advice adviceOnHeld(const Delivery& delivery, const AttemptResult& result) {
    return {fill("The delivery of order %1 is held, because its payment went back.", delivery.orderId),
            result.detail,
            "Cancel the order in the shop. If a refund fails instead, the delivery goes out by itself.",
            NextAction::LookUp, delivery.reference};
}

} // namespace chargeonce
