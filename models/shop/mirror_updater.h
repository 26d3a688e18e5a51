#pragma once

#include "models/shop/mirrored_table.h"

namespace chargeonce {

/// Keeps the whole mirror true to the shop.
class MirrorUpdater {
public:
    MirrorUpdater(Shop& shop, Mirror& mirror);

    /// Reads both tables whole, building the mirror if there is none for this mapping.
    void catchUp(const Progress& progress);
    /// Reads again the orders with these ids or references, be they their own or in their `payment_data`.
    /// Throws if the shop has begun or ceased to hide rows since `catchUp`, so that none is taken for
    /// deleted.
    void refresh(std::vector<OrderId> ids, const std::vector<Reference>& references);

    /// The orders first, then the markers if the shop has them.
    std::vector<MirroredTable>& tables() { return m_tables; }

private:
    void build(const Progress& progress);

    Shop& m_shop;
    Mirror& m_mirror;
    std::vector<MirroredTable> m_tables;
    std::optional<bool> m_wasComplete; ///< Whether the shop showed every row at the last `catchUp`.
};

} // namespace chargeonce
