#pragma once

#include "models/jobs/shop_watch.h"

class QWidget;

namespace chargeonce {

/// How fresh each source is, what it is doing and what it covers. It keeps itself current.
QWidget* makeSourcesCard(ShopWatch& watch);

} // namespace chargeonce
