#include "models/connect/amount_unit.h"

#include "models/shop/shop.h"

#include <set>

namespace chargeonce {
namespace {

constexpr int maxCompared = 10;
constexpr int enoughAgreeing = 5;
/// One match could be the very order that the shop charged a hundred times too little for.
constexpr int fewestAgreeing = 2;
constexpr int agreeingPerDissent = 4;

struct Tally {
    int asked = 0;
    int known = 0;
    std::map<AmountUnit, int> votes;
    std::set<Currency> currencies;
};

/// Fulfilled orders first, since Paystack is surest to know them.
std::vector<Order> comparableOrders(Shop& shop) {
    std::vector<Order> orders = shop.recentOrders(maxCompared, OrderState::Fulfilled);
    for (const Order& order : shop.recentOrders(maxCompared)) {
        if (std::ranges::find(orders, order.reference, &Order::reference) == orders.end()) {
            orders.push_back(order);
        }
    }
    std::erase_if(orders, [](const Order& order) { return !order.total || order.total->minor <= 0; });
    orders.resize(std::min<std::size_t>(orders.size(), maxCompared));
    return orders;
}

std::optional<AmountUnit> unitThatMatches(std::int64_t readAsMajor, const Charge& charge) {
    for (const std::int64_t paid : {charge.amount.minor, charge.requestedMinor.value_or(0)}) {
        if (readAsMajor == paid) {
            return AmountUnit::Major;
        }
        if (readAsMajor % 100 == 0 && readAsMajor / 100 == paid) {
            return AmountUnit::Minor;
        }
    }
    return std::nullopt;
}

Tally compare(const std::vector<Order>& orders, PaystackClient& paystack) {
    Tally tally;
    for (const Order& order : orders) {
        ++tally.asked;
        const auto verified = paystack.verify(order.reference);
        if (!verified) {
            continue;
        }
        ++tally.known;
        tally.currencies.insert(verified->charge.amount.currency);
        const auto unit = unitThatMatches(order.total->minor, verified->charge);
        if (unit && ++tally.votes[*unit] == enoughAgreeing) {
            break;
        }
    }
    return tally;
}

QString doubtAbout(const Tally& tally, Mode mode) {
    if (tally.asked == 0) {
        return "No order has both a reference and a readable amount yet, so nothing can be compared with "
               "Paystack.";
    }
    if (tally.known == 0) {
        return fill("Paystack knows none of %1. Check the reference column, and that this is the shop's "
                    "account in %2 mode.",
                    counted(tally.asked, "recent reference"), codeOf(mode));
    }
    if (tally.votes.empty()) {
        return fill("Paystack's amount differs in either unit for %1. Check the amount column.",
                    counted(tally.known, "recent order"));
    }
    return tally.votes.size() == 1 ? "Only one order matches Paystack's amount, which is too few to be sure."
                                   : "Some orders match Paystack in major units and others in minor units.";
}

} // namespace

UnitFinding findAmountUnit(Connection& connection, Profile profile, PaystackClient& paystack) {
    // As major units, both 5000.50 and 500050 can be read exactly.
    profile.orders.amountUnit = AmountUnit::Major;
    Shop shop(connection, profile);
    const Tally tally = compare(comparableOrders(shop), paystack);

    UnitFinding finding{.explanation = doubtAbout(tally, profile.paystack.mode)};
    if (tally.currencies.size() == 1) {
        finding.currency = *tally.currencies.begin();
    }
    int allVotes = 0;
    for (const auto& [unit, votes] : tally.votes) {
        allVotes += votes;
    }
    for (const auto& [unit, votes] : tally.votes) {
        if (votes >= fewestAgreeing && votes >= agreeingPerDissent * (allVotes - votes)) {
            finding.unit = unit;
            finding.explanation = fill("In %1 units, %2 of %3 match Paystack's amount.", codeOf(unit), votes,
                                       counted(tally.known, "recent order"));
        }
    }
    return finding;
}

} // namespace chargeonce
