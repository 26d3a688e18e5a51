#pragma once

#include <QWidget>

namespace chargeonce {

class Navigator;
class ShopWatch;

/// From an outage to its repair: Paystack's record, the preview, the runs, and a workbench for test mode.
class RecoveryPage : public QWidget {
public:
    RecoveryPage(ShopWatch& watch, Navigator& navigator);
};

} // namespace chargeonce
