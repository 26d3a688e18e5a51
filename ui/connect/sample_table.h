#pragma once

#include "models/connect/shop_probe.h"
#include "ui/connect/form_parts.h"

class QTableWidget;

namespace chargeonce {

/// A few orders, as the console will read them.
class SampleTable : public Card {
public:
    SampleTable();

    /// Amounts are left out until the profile has a unit.
    void showSample(const Result<OrderSample>& sample, const Profile& profile);
    void clear();

private:
    QTableWidget* m_table;
    Banner* m_note = new Banner("sampleNote");
};

} // namespace chargeonce
