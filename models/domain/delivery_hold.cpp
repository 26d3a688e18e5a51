#include "models/domain/delivery_hold.h"

#include "models/domain/cover.h"

namespace chargeonce {

QString whyDeliveryIsHeld(const Sale& sale) {
    const Cover cover = coverOf(sale);
    for (const Charge* needed : cover.kept) {
        if (needed->isBeingRefunded) {
            return fill("Someone has begun to refund %1.", needed->reference);
        }
        if (needed->hasUnlistedReversal()) {
            return fill("Paystack is reversing %1, and has not said how much of it.", needed->reference);
        }
    }
    if (cover.isCovered()) {
        return {};
    }
    const Money paid = cover.cost ? paidBeforeRefunds(sale, cover.cost->currency) : Money();
    const bool wasEnoughWithoutThem = cover.cost && (paid > *cover.cost || isSameAmount(paid, *cover.cost));
    for (const Charge* charge : sale.paid()) {
        if (charge->hasLostDispute()) {
            return fill("The dispute over %1 was lost.", charge->reference);
        }
        if (!charge->holdsMoney() && !wasEnoughWithoutThem) {
            return fill("The payment %1 has been refunded, or is being refunded.", charge->reference);
        }
    }
    return {};
}

} // namespace chargeonce
