#include "models/domain/cover.h"

#include "models/core/collections.h"

#include <span>

namespace chargeonce {
namespace {

using Charges = std::vector<const Charge*>;

/// Trying every combination of more amounts than this would take too long.
constexpr std::size_t mostCombined = 16;

struct Part {
    const Charge* charge = nullptr;
    std::int64_t minor = 0; ///< Nothing, for a charge in another currency.
};

bool addExactParts(std::span<const std::int64_t> parts, std::size_t from, std::int64_t left,
                   std::vector<std::size_t>& chosen) {
    if (!chosen.empty() && std::abs(left) <= 1) {
        return true;
    }
    for (std::size_t index = from; index < parts.size(); ++index) {
        if (parts[index] > 0 && parts[index] <= left + 1) {
            chosen.push_back(index);
            if (addExactParts(parts, index + 1, left - parts[index], chosen)) {
                return true;
            }
            chosen.pop_back();
        }
    }
    return false;
}

Charges chargesToKeep(const std::vector<Part>& parts, Money cost) {
    const auto alone = std::ranges::find_if(parts, [&](const Part& part) {
        return part.minor > 0 && isSameAmount({part.minor, cost.currency}, cost);
    });
    if (alone != parts.end()) {
        return {alone->charge};
    }
    Charges kept = pluck(partsAddingUpTo(pluck(parts, &Part::minor), cost.minor),
                         [&](std::size_t part) { return parts[part].charge; });
    if (!kept.empty()) {
        return kept;
    }
    Money slack = Money{0, cost.currency} - cost;
    for (const Part& part : parts) {
        slack = slack + Money{part.minor, cost.currency};
    }
    for (std::size_t index = parts.size(); index-- > 0;) {
        if (index > 0 && parts[index].minor <= slack.minor) {
            slack.minor -= parts[index].minor;
        } else {
            kept.insert(kept.begin(), parts[index].charge);
        }
    }
    return kept;
}

CoverState stateOf(const Cover& cover) {
    if (isSameAmount(cover.held, *cover.cost) && (cover.held.minor > 0 || cover.cost->minor == 0)) {
        return CoverState::Paid;
    }
    if (cover.held > *cover.cost) {
        return CoverState::Overpaid;
    }
    return cover.kept.empty() ? CoverState::Unpaid : CoverState::Short;
}

} // namespace

std::vector<std::size_t> partsAddingUpTo(const std::vector<std::int64_t>& parts, std::int64_t total) {
    std::vector<std::size_t> chosen;
    addExactParts(std::span(parts).first(std::min(parts.size(), mostCombined)), 0, total, chosen);
    return chosen;
}

Cover coverOf(const Sale& sale, const std::vector<const Order*>& orders, const Charge* preferred) {
    Charges holding = sale.holding();
    if (orders.empty()) {
        return {.state = CoverState::Paid, .surplus = {holding.rbegin(), holding.rend()}};
    }
    Cover cover{.cost = costOf(orders)};
    if (!cover.cost) {
        cover.kept = std::move(holding);
        return cover;
    }
    if (preferred != nullptr) {
        std::ranges::stable_partition(holding, [&](const Charge* each) { return each->id == preferred->id; });
    }
    const Currency currency = cover.cost->currency;
    const auto parts = pluck(holding, [&](const Charge* charge) {
        return Part{charge, charge->amount.currency == currency ? sale.stillCredited(*charge).minor : 0};
    });
    cover.kept = chargesToKeep(parts, *cover.cost);
    cover.held = cover.shortfall = cover.excess = {0, currency};
    for (const Part& part : parts) {
        const bool isKept = contains(cover.kept, part.charge);
        Money& sum = isKept ? cover.held : cover.excess;
        sum = sum + Money{part.minor, currency};
        if (!isKept) {
            cover.surplus.push_back(part.charge);
        }
    }
    std::ranges::reverse(cover.surplus);
    cover.state = stateOf(cover);
    if (cover.state == CoverState::Overpaid) {
        cover.excess = cover.excess + cover.held - *cover.cost;
    } else if (!cover.isCovered()) {
        cover.shortfall = *cover.cost - cover.held;
    }
    return cover;
}

Cover coverOf(const Sale& sale) {
    return coverOf(sale, sale.notCancelled());
}

Money paidBeforeRefunds(const Sale& sale, Currency currency) {
    Money sum{0, currency};
    for (const Charge* charge : sale.holding()) {
        sum = charge->amount.currency == currency ? sum + sale.credited(*charge) : sum;
    }
    return sum;
}

const Charge* firstInDoubt(const std::vector<const Charge*>& charges) {
    const auto found = std::ranges::find_if(charges, [](const Charge* charge) {
        return charge->hasUnlistedReversal() || charge->hasOpenDispute();
    });
    return found == charges.end() ? nullptr : *found;
}

} // namespace chargeonce
