#pragma once

#include "models/domain/sale.h"
#include "models/reconcile/review_rows.h"

namespace chargeonce {

/// A charge that took money, or an order, with its row if it has one in the period.
struct PlacedCharge {
    const Charge* charge = nullptr;
    ReviewEntry* entry = nullptr;
    bool isUnlisted = false; ///< Paystack has it in the period, and the file does not.
};
struct PlacedOrder {
    const Order* order = nullptr;
    ReviewEntry* entry = nullptr;
};

/// Spends a sale's charges on its fulfilled orders, and gives each row its share of whatever is left on
/// either side, or crosses the period's edge. The rows must have their groups.
void bridgeSale(const Sale& sale, std::vector<PlacedCharge> charges, const std::vector<PlacedOrder>& orders);

void addBridgeShare(ReviewEntry* entry, BridgeLine line, std::int64_t minor);

} // namespace chargeonce
