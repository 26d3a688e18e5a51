#pragma once

#include "models/fulfillment/locked_fulfillment.h"

namespace chargeonce {

/// A charge, and the locked orders that it is to fulfill.
struct DueSale {
    const ReportedCharge* payment = nullptr;
    std::vector<Order> orders;
    std::vector<Reference> otherParts; ///< The other charges that the orders need.
};

/// Marks the orders paid and writes the markers that are absent, in the forms that the shop's own code uses.
/// It takes the same few statements for any number, inside the caller's transaction.
void writeFulfillments(Shop& shop, const std::vector<DueSale>& sales);

} // namespace chargeonce
