#pragma once

#include "models/domain/finding.h"
#include "models/domain/ties.h"
#include "models/domain/verdict.h"

namespace chargeonce {

struct VerdictBasis {
    const Evidence& evidence; ///< One customer's.
    const Ties& ties;
    const std::vector<Finding>& findings;
    /// What the rules found before any money went back: see `asFirstPaid`.
    const std::vector<Finding>& firstFindings;
    /// The order or charge that was asked about; both are empty when the question is about the customer.
    OrderId askedOrder;
    Reference askedCharge;
    QString whyIncomplete; ///< Empty if Paystack's history of the customer was read just now.
    QString shopName;
    QTimeZone zone;
    Moment now;
};

/// Pure. A duplicate can be shown from part of the history; its absence only from all of it.
Verdict decideVerdict(const VerdictBasis& basis);

} // namespace chargeonce
