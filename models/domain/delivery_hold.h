#pragma once

#include "models/domain/sale.h"

namespace chargeonce {

/// Why the sale's goods must not leave, as a sentence; empty if they may. Money that the orders need has gone
/// back whole, or in a lost dispute. A partial refund holds nothing, nor does the refund of a surplus
/// payment.
QString whyDeliveryIsHeld(const Sale& sale);

} // namespace chargeonce
