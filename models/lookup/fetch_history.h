#pragma once

#include "models/core/progress.h"
#include "models/lookup/customer_records.h"

namespace chargeonce {

/// Both are whole sentences.
struct FetchedHistory {
    QString coverage;
    QString unreadPeriod; ///< Empty unless the customer's records go back further than could be read.
};

/// Brings our copy of the customer's charges, refunds and disputes up to date from Paystack, starting from
/// what is `known`. The caller then reads the records again.
FetchedHistory fetchHistory(Session& session, CurrentOrders& orders, const SearchText& search,
                            CustomerRecords known, const Progress& progress);

} // namespace chargeonce
