#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

namespace chargeonce {

class Navigator;

/// A live view of the gateway's inbox, and of the webhooks that the shop has recorded as processed.
class WebhooksPage : public QWidget {
    Q_OBJECT

public:
    WebhooksPage(ShopWatch& watch, Navigator& navigator);
};

} // namespace chargeonce
