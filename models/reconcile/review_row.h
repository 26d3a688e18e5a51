#pragma once

#include "models/domain/finding.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

/// Where a charge or a fulfilled order stands in a review. Those up to `OrphanPayment` are the rules'
/// findings, under the same names.
enum class Group : std::uint8_t {
    DuplicateCharge,
    PossibleDuplicate,
    PaidNotFulfilled,
    PaidButCancelled,
    FulfilledNotPaid,
    RefundedButFulfilled,
    PaymentReused,
    AmountMismatch,
    DuplicateRefund,
    // A kind of finding that is added before this one is a group too, with no name here.
    OrphanPayment = static_cast<std::uint8_t>(FindingKind::OrphanPayment),
    NotChecked,
    Timing,
    NoReference,
    Matched,
};
constexpr Group groupOf(FindingKind kind) {
    static_assert(static_cast<int>(Group::AmountMismatch) == static_cast<int>(FindingKind::AmountMismatch));
    return static_cast<Group>(kind);
}
constexpr bool isException(Group group) {
    return group <= Group::OrphanPayment;
}
constexpr auto namesOf(Group /*tag*/) {
    using enum Group;
    constexpr auto others =
        std::to_array<EnumName<Group>>({{NotChecked, "not_checked", "Not checked"},
                                        {Timing, "timing", "Timing difference"},
                                        {NoReference, "no_reference", "No Paystack reference"},

                                        {Matched, "matched", "Matched"}});
    std::array<EnumName<Group>, static_cast<std::size_t>(Matched) + 1> names{};
    for (const auto& kind : namesOf(FindingKind{})) {
        if (!isOperational(kind.value)) {
            names.at(static_cast<std::size_t>(kind.value)) = {groupOf(kind.value), kind.code, kind.label};
        }
    }
    std::ranges::copy(others, names.end() - others.size());
    return names;
}

/// Why gross charges differ from fulfilled orders. The first seven take away, and the rest add.
enum class BridgeLine : std::uint8_t {
    PaidInOtherPeriod,
    NeverPaid,
    NoPaymentSeen,
    NoReference,
    PaymentReused,
    Underpaid,
    PaidInOtherCurrency,
    OrdersOfOtherPeriod,
    CustomerFees,
    ExtraCharges,
    Overpaid,
    OrdersInOtherCurrency,
    OpenOrders,
    CancelledOrders,
    UnreadableOrders,
    Renewals,
    OtherSales,
    NoOrder,
};
constexpr auto namesOf(BridgeLine /*tag*/) {
    using enum BridgeLine;
    return std::to_array<EnumName<BridgeLine>>({
        {PaidInOtherPeriod, "paid_in_other_period", "Orders paid in another period"},
        {NeverPaid, "never_paid", "Orders fulfilled without payment"},
        {NoPaymentSeen, "no_payment_seen", "Orders whose payment was not seen"},
        {NoReference, "no_reference", "Orders with no Paystack reference"},
        {PaymentReused, "payment_reused", "Orders that reused a payment"},
        {Underpaid, "underpaid", "Underpayments"},
        {PaidInOtherCurrency, "paid_in_other_currency", "Orders paid in another currency"},
        {OrdersOfOtherPeriod, "orders_of_other_period", "Payments for another period's orders"},
        {CustomerFees, "customer_fees", "Fees borne by customers"},
        {ExtraCharges, "extra_charges", "Second and later charges"},
        {Overpaid, "overpaid", "Overpayments"},
        {OrdersInOtherCurrency, "orders_in_other_currency", "Payments for orders in another currency"},
        {OpenOrders, "open_orders", "Payments for orders still open"},
        {CancelledOrders, "cancelled_orders", "Payments for cancelled orders"},
        {UnreadableOrders, "unreadable_orders", "Payments for orders of unknown status or amount"},
        {Renewals, "renewals", "Subscription renewals"},

        {OtherSales, "other_sales", "POS and terminal sales"},
        {NoOrder, "no_order", "Payments with no order"},
    });
}

/// A total of one currency that opens to its rows. `listChargesByStanding` opens the settlement figures.
enum class Measure { Gross, Fees, SplitShares, Refunds, LostDisputes, Net, FulfilledOrders };
constexpr auto namesOf(Measure /*tag*/) {
    using enum Measure;
    return std::to_array<EnumName<Measure>>({{Gross, "gross", "Gross charges"},
                                             {Fees, "fees", "Fees"},
                                             {SplitShares, "split_shares", "Split shares"},
                                             {Refunds, "refunds", "Refunds"},
                                             {LostDisputes, "lost_disputes", "Lost disputes"},
                                             {Net, "net", "Net"},

                                             {FulfilledOrders, "fulfilled_orders", "Fulfilled orders"}});
}

/// What someone wrote about a row or a period.
struct Remark {
    QString text;
    Actor by;
    Moment at;
};

/// A charge of the period that took money, or a fulfilled order of the period.
struct ReviewRow {
    QString key; ///< Names the row from one review to the next.
    bool isCharge = true;
    Group group = Group::Matched;
    Moment at;                                ///< When it was paid.
    std::optional<TransactionId> transaction; ///< Empty for an order, and where a file does not say.
    Reference reference;
    std::vector<OrderId> orderIds; ///< The order itself, or those that the charge is tied to.
    Email email;
    QString customerName;
    Money amount; ///< The charge's amount, or the order's total (no currency if that is unreadable).
    /// These five are zero for an order.
    Money fees;
    Money splitShares;
    Money refunded;
    Money lostDisputes;
    Money net;
    Money share;   ///< What the row adds to the total that the filter names; `amount` if it names none.
    QString note;  ///< Why it is in its group; empty for a plain match.
    QString facts; ///< A digest of the figures that an explanation speaks of. Empty for a match.
    bool isStray = false; ///< A charge that can be tied to an order by hand.
    bool isTiedByHand = false;
    std::optional<Remark> explanation;
    std::vector<Remark> alertRemarks; ///< Dismissals and notes on the charge's alerts, oldest first.
};

/// With no measure and no line, it gives the rows that the groups count: the charges, and the orders that
/// have none in the period.
struct RowFilter {
    std::optional<Currency> currency;
    std::optional<Group> group;
    bool exceptionsOnly = false;
    bool unexplainedOnly = false;
    std::optional<Measure> measure;
    std::optional<BridgeLine> line;
    std::optional<QDate> day;
    QString search; ///< Any part of a reference, an order id or an e-mail address, or a transaction id.
};

} // namespace chargeonce
