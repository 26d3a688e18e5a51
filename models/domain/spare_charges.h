#pragma once

#include "models/domain/ties.h"

namespace chargeonce {

/// The sale's charges that can go back whole, leaving every order that is not cancelled covered. Latest
/// first.
///
/// All of them can go back together, and returning one never makes another spare. So people who refund
/// different charges at the same moment, unaware of each other, cannot uncover an order.
std::vector<const Charge*> spareCharges(const Sale& sale);

/// A charge whose money may be about to go back without us: it is disputed, or being reversed. Else null.
const Charge* firstInDoubt(const std::vector<const Charge*>& charges);

} // namespace chargeonce
