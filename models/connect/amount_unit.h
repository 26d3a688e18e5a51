#pragma once

#include "models/paystack/paystack_client.h"
#include "models/storage/connection.h"

namespace chargeonce {

struct UnitFinding {
    std::optional<AmountUnit> unit;   ///< Empty if the rows do not settle it, and a person must.
    std::optional<Currency> currency; ///< Set if every charge that was compared is in one currency.
    QString explanation;
};

/// Compares a few recent orders with their charges: a column's type does not tell its unit.
UnitFinding findAmountUnit(Connection& connection, Profile profile, PaystackClient& paystack);

} // namespace chargeonce
