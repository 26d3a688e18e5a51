#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

namespace chargeonce {

class Navigator;

/// Every change that a person has made, newest first.
class AuditPage : public QWidget {
    Q_OBJECT

public:
    AuditPage(ShopWatch& watch, Navigator& navigator);
};

} // namespace chargeonce
