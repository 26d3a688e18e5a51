#pragma once

#include "models/shop/recheck_queue.h"

namespace chargeonce {

/// Everything that a line typed into the search box could mean.
struct SearchText {
    Email email;
    QString last4;
    std::int64_t amountMinor = 0;
    Subjects subjects;
};

/// Throws an `Invalid` failure for text that is blank or too long to mean anything.
SearchText readSearchText(const QString& typed);

} // namespace chargeonce
