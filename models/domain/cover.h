#pragma once

#include "models/domain/sale.h"

namespace chargeonce {

enum class CoverState {
    Unknown, ///< An order's amount cannot be read, or the orders are in several currencies.
    Unpaid,
    Short,
    Paid,
    Overpaid, ///< The charges that are kept hold more than the cost, and none of them can go back whole.
};

/// Whether orders are paid, by which charges, and what is left over.
struct Cover {
    CoverState state = CoverState::Unknown;
    std::optional<Money> cost;
    std::vector<const Charge*> kept;
    /// The charges that can go back whole, the latest first. All of them can go back together, and returning
    /// one never makes another surplus. So people who refund at the same moment cannot uncover an order.
    std::vector<const Charge*> surplus;
    // These three are in the cost's currency.
    Money held; ///< By the kept charges.
    Money shortfall;
    Money excess; ///< What the surplus charges hold, and what the kept ones hold beyond the cost.

    bool isCovered() const { return state == CoverState::Paid || state == CoverState::Overpaid; }
};

/// The one answer to "is this order paid?", for some of the sale's orders. It keeps the charges that pay them
/// exactly, then the one that an order names, then the earliest. `preferred` goes before those that would do
/// as well.
Cover coverOf(const Sale& sale, const std::vector<const Order*>& orders, const Charge* preferred = nullptr);
/// For the orders that are not cancelled. If there are none, nothing is needed and every charge is surplus.
Cover coverOf(const Sale& sale);

/// The places of the first combination of amounts that makes the total, give or take one. Empty if none does.
std::vector<std::size_t> partsAddingUpTo(const std::vector<std::int64_t>& parts, std::int64_t total);

/// What the charges that hold money paid in the currency, before any refund.
Money paidBeforeRefunds(const Sale& sale, Currency currency);

/// A charge whose money may be about to go back without us: it is disputed, or being reversed. Else null.
const Charge* firstInDoubt(const std::vector<const Charge*>& charges);

} // namespace chargeonce
