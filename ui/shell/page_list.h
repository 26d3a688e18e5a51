#pragma once

#include <QString>

#include <functional>
#include <vector>

class QWidget;

namespace chargeonce {

class Navigator;
class ShopWatch;

struct PageEntry {
    QString label;
    QString iconName;
    std::function<QWidget*(ShopWatch&, Navigator&)> make;
};

/// Every page, in the sidebar's order.
std::vector<PageEntry> pageList();

} // namespace chargeonce
