#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

namespace chargeonce {

class Navigator;

/// A live view of the shop's orders.
class OrdersPage : public QWidget {
    Q_OBJECT

public:
    OrdersPage(ShopWatch& watch, Navigator& navigator);
};

} // namespace chargeonce
