#pragma once

#include <QString>

namespace chargeonce {

class Shop;

/// Why a fulfillment would fail or be refused whatever the order, in whole sentences. Empty if it would not.
/// It changes nothing, and throws if the database cannot be asked.
QString whyCannotFulfill(Shop& shop);

} // namespace chargeonce
