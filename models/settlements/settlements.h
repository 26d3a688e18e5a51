#pragma once

#include "models/core/ids.h"
#include "models/core/page.h"
#include "models/core/progress.h"
#include "models/paystack/settlement.h"

namespace chargeonce {

class Session;

enum class SettlementCoverage {
    Checked,
    NoneInTestMode, ///< There is nothing to check, which is no shortfall.
    Denied,         ///< Paystack answered 403 or 404.
    NotCopied,
};
constexpr auto namesOf(SettlementCoverage /*tag*/) {
    return std::to_array<EnumName<SettlementCoverage>>(
        {{SettlementCoverage::Checked, "checked", "Checked"},
         {SettlementCoverage::NoneInTestMode, "none_in_test_mode", "None in test mode"},
         {SettlementCoverage::Denied, "denied", "Not checked"},
         {SettlementCoverage::NotCopied, "not_copied", "Not checked"}});
}

/// A payout beside the transactions that Paystack lists for it.
struct Payout {
    Settlement settlement;
    std::int64_t transactions = 0;
    Money gross; ///< Of those transactions.
    Money fees;
    std::optional<Money> splitShares; ///< What its split payments gave to others. Empty if it has none.
    Money ofPeriod;                   ///< What it carries of the reviewed period's charges, after fees.
    QStringList problems;             ///< Whole sentences. Empty if it adds up.

    /// The merchant's part of its transactions.
    Money net() const { return gross - fees - splitShares.value_or(Money{0, gross.currency}); }
    /// Refunds and chargebacks, without any split shares that Paystack's totals count among them.
    Money deductions() const;
    /// What was paid out, less what its transactions and its deductions come to.
    Money difference() const;
    bool addsUp() const { return problems.isEmpty(); }
};

/// Where a period's charges stand, after fees: `settled`, `toSettle` and `reversed` come to gross less fees
/// and split shares.
/// Refunds are not taken off, since Paystack deducts them from whichever payout comes next.
struct SettlementTotal {
    Currency currency;
    Money settled; ///< In a payout that succeeded.
    Money toSettle;
    Money reversed; ///< Given back before any payout, so none will carry it.
    std::int64_t settledCharges = 0;
    std::int64_t toSettleCharges = 0;
    std::int64_t reversedCharges = 0;
    Money paidOut;    ///< What the successful payouts dated in the period sent to the bank.
    Money deductions; ///< What those kept back.
};

struct SettlementReview {
    SettlementCoverage coverage = SettlementCoverage::NotCopied;
    QString note; ///< Unless checked, a sentence on why there are no figures.
    std::optional<Moment> copiedAt;
    std::vector<SettlementTotal> totals; ///< By currency. Empty unless checked.
    /// Those dated in the period and those that carry its charges, newest first.
    std::vector<Payout> payouts;
    /// Paid in the period according to a payout, and not according to our copy of the charges.
    std::vector<Reference> uncopied;

    bool isNotChecked() const {
        return coverage == SettlementCoverage::Denied || coverage == SettlementCoverage::NotCopied;
    }
    /// Null if there is none.
    const SettlementTotal* totalIn(Currency currency) const;
};

/// Copies the payouts from the period's start until now, each with its transactions. A 403 or 404 is
/// recorded for the review to report; any other trouble throws.
void syncSettlements(Session& session, Period period, const Progress& progress = ignoreProgress);

/// Reads only the workspace. Charges belong to the period in which they were paid.
SettlementReview reviewSettlements(Session& session, Period period);

/// A row behind one of those figures.
struct SettledCharge {
    TransactionId id{};
    Reference reference;
    Money amount;
    Money fees;
    Money net; ///< After fees and split shares.
    Moment paidAt;
    std::optional<SettlementId> settlement;
};

enum class SettlementStanding { Settled, ToSettle, Reversed };
constexpr auto namesOf(SettlementStanding /*tag*/) {
    return std::to_array<EnumName<SettlementStanding>>(
        {{SettlementStanding::Settled, "settled", "Settled"},
         {SettlementStanding::ToSettle, "to_settle", "Still to settle"},
         {SettlementStanding::Reversed, "reversed", "Reversed before a payout"}});
}

/// Both run from the newest.
Page<SettledCharge> listPayoutCharges(Session& session, const Settlement& settlement,
                                      const PageRequest& request);
Page<SettledCharge> listChargesByStanding(Session& session, Period period, Currency currency,
                                          SettlementStanding standing, const PageRequest& request);

} // namespace chargeonce
