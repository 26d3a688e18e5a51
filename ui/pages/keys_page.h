#pragma once

#include "models/jobs/shop_watch.h"
#include "models/keys/key_record.h"

#include <QWidget>

class QComboBox;
class QStackedWidget;

namespace chargeonce {

class Banner;
class GuardedKeys;
class Navigator;
class StateView;
class Tabs;

/// The key guard's keys and charts; and, for every shop, its Paystack references seen as keys.
class KeysPage : public QWidget {
    Q_OBJECT

public:
    KeysPage(ShopWatch& watch, Navigator& navigator);

    void showKeys(const KeyFilter& filter);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeReferences(Navigator& navigator);
    void detectTraffic();

    ShopWatch& m_watch;
    Tabs* m_views;
    GuardedKeys* m_guarded;
    Banner* m_needsGateway;
    QStackedWidget* m_stack;
    StateView* m_states;
    bool m_hasTraffic = false;
    LatestJob m_detection;
};

} // namespace chargeonce
