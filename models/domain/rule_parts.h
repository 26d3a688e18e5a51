#pragma once

#include "models/domain/rules.h"

namespace chargeonce {

/// What each rule is given, and where it puts what it finds.
struct Judging {
    const Evidence& evidence;
    const RuleContext& context;
    const Ties& ties;
    Assessment& assessment;

    /// Adds a finding about these records, and gives it for the rule to complete.
    Finding& report(FindingKind kind, Severity severity, Money amount,
                    const std::vector<const Order*>& orders, const std::vector<const Charge*>& charges) const;
    /// True once the charge's grace is over; until then, notes when to look again.
    bool hasWaitedFor(const Charge& charge) const;
};

/// The rules that look at one order, or at the orders that share a charge.
void judgeSale(const Sale& sale, const Judging& judging);
/// The rules that look across orders: possible duplicates, then orphans.
void judgeStrayCharges(const Judging& judging);
/// The rule that looks at each charge's refunds.
void judgeRefunds(const Judging& judging);

/// "twice", "3 times".
QString timesText(std::size_t count);

} // namespace chargeonce
