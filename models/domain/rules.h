#pragma once

#include "models/domain/finding.h"
#include "models/domain/ties.h"

#include <set>

namespace chargeonce {

/// A payment is left alone this long, for its webhook to arrive and its order to be written.
constexpr Duration gracePeriod = 15min;
/// Two payments that were initialised this close together may be one double click.
constexpr Duration duplicateWindow = 10min;

struct RuleContext {
    ShopTraits shop;
    Moment now;
    /// References that verify has shown to have taken no money.
    std::set<Reference> verifiedUnpaid;
};

struct Assessment {
    std::vector<Finding> findings; ///< Worst first.
    /// Fulfilled orders that look unpaid, which only verify can confirm.
    std::vector<Order> unconfirmed;
    /// Paid orders whose own reference is not among the charges, and may be a second payment.
    std::vector<Order> partlySeen;
    /// Renewals that look doubled unless their plan is hourly, which only verify can tell.
    std::vector<Reference> unknownPlans;
    /// Charges that become a finding at the given time, unless something changes.
    std::vector<std::pair<Reference, Moment>> waiting;
};

/// Pure: the same records give the same findings, whatever their order or source.
Assessment assess(const Evidence& evidence, const RuleContext& context);
/// The same, for a caller that has tied the evidence already.
Assessment assess(const Evidence& evidence, const Ties& ties, const RuleContext& context);

/// The evidence before any money went back. The rules find in it what refunds have settled since.
Evidence asFirstPaid(Evidence evidence);

} // namespace chargeonce
