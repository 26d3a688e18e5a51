#pragma once

#include <QLabel>

namespace chargeonce {

class ShopWatch;

/// Says which workspace the window reads.
QLabel* makeWorkspaceLabel(ShopWatch& watch);

} // namespace chargeonce
