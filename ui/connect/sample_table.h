#pragma once

#include "models/connect/shop_probe.h"
#include "ui/connect/form_parts.h"
#include "ui/lists/record_table.h"

namespace chargeonce {

/// A few orders, as the console will read them.
class SampleTable : public Card {
public:
    explicit SampleTable(const QTimeZone& zone);

    /// Amounts are left out until the mapping has a unit.
    void showSample(const Result<OrderSample>& sample, const OrdersMapping& mapping);
    void clear();

private:
    KeyedTableModel* m_model;
    RecordTable* m_table;
    Banner* m_note = new Banner("sampleNote");
};

} // namespace chargeonce
