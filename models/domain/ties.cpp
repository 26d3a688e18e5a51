#include "models/domain/ties.h"

#include "models/core/collections.h"

#include <boost/pending/disjoint_sets.hpp>

namespace chargeonce {
namespace {

void sortSale(Sale& sale) {
    // Shorter ids first puts numbers in their natural order.
    std::ranges::sort(sale.orders, {},
                      [](const Order* order) { return std::pair(order->id.text().size(), order->id); });
    std::ranges::sort(sale.charges, {}, [&](const Charge* charge) {
        return std::tuple(!contains(sale.orders, charge->reference, &Order::reference),
                          !contains(sale.orders, charge->reference, &Order::storedPayment),
                          sale.isWeak(*charge), charge->happenedAt(), charge->id);
    });
}

bool fitsAmount(const Charge& charge, const Sale& sale) {
    const auto cost = costOf(sale.orders);
    return cost && isSameAmount(charge.tookMoney() ? sale.credited(charge) : charge.amount, *cost);
}

bool awaitsPayment(const Sale& sale) {
    return !sale.ordersIn(OrderState::Open).empty() &&
           std::ranges::none_of(sale.charges, [&](const Charge* charge) {
               return charge->tookMoney() && sale.strengthOf(*charge) == TieStrength::Certain;
           });
}

} // namespace

Ties::Ties(const Evidence& evidence, const ShopTraits& shop)
    : m_matcher(&shop.matcher), m_payers(shop.matcher, evidence.sharedIdentifiers) {
    const auto charges = filtered(pointersTo(evidence.charges), [&](const Charge* charge) {
        return !m_matcher->belongsToAnotherShop(charge->reference);
    });
    findRenewals(charges);
    for (const Charge* charge : tieCertain(evidence.orders, charges)) {
        if (!tieByName(*charge)) {
            leaveUntied(*charge);
        }
    }
    for (Sale& sale : sales) {
        dropLaterRenewals(sale);
        sortSale(sale);
        dropContestedTies(sale);
    }
    std::erase_if(sales, [&](const Sale& sale) {
        return sale.paid().empty() && m_matcher->belongsToAnotherShop(sale.orders.front()->reference);
    });
    std::ranges::sort(untied, {}, &Charge::id);
    indexSales();
}

void Ties::findRenewals(const std::vector<const Charge*>& charges) {
    std::unordered_map<QString, Moment> firstPayments;
    if (std::ranges::any_of(charges, &Charge::hasPlan)) {
        for (const Charge* charge : filtered(charges, std::mem_fn(&Charge::tookMoney))) {
            Moment& first =
                firstPayments.try_emplace(m_payers.addressOf(*charge), Moment::max()).first->second;
            first = std::min(first, charge->createdAt);
        }
        firstPayments.erase(QString());
    }
    for (const Charge* charge : charges) {
        const auto first =
            charge->hasPlan ? firstPayments.find(m_payers.addressOf(*charge)) : firstPayments.end();
        if (charge->hasInvoiceAction ||
            (first != firstPayments.end() && charge->createdAt - first->second >= shortestRenewalGap)) {
            m_allRenewals.insert(charge);
        }
    }
}

std::vector<const Charge*> Ties::tieCertain(const std::vector<Order>& orders,
                                            const std::vector<const Charge*>& charges) {
    std::unordered_multimap<Reference, std::size_t> naming;
    for (std::size_t index = 0; index < orders.size(); ++index) {
        m_saleByOrder[orders[index].id] = index;
        for (const Reference& reference : {orders[index].reference, orders[index].storedPayment}) {
            if (!reference.isEmpty()) {
                naming.emplace(reference, index);
            }
        }
    }

    boost::disjoint_sets_with_storage<> sharing(orders.size());
    std::vector<std::pair<const Charge*, std::size_t>> certain;
    std::vector<const Charge*> rest;
    for (const Charge* charge : charges) {
        std::optional<std::size_t> first;
        const auto join = [&](std::size_t order) {
            sharing.union_set(*(first = first.value_or(order)), order);
        };
        for (auto [named, end] = naming.equal_range(charge->reference); named != end; ++named) {
            join(named->second);
        }
        for (const OrderId& id : {charge->tiedByHand, charge->checkoutOrder}) {
            if (const auto order = id.isEmpty() ? m_saleByOrder.end() : m_saleByOrder.find(id);
                order != m_saleByOrder.end()) {
                join(order->second);
            }
        }
        if (first) {
            certain.emplace_back(charge, *first);
        } else {
            rest.push_back(charge);
        }
    }

    std::vector<std::optional<std::size_t>> saleOfSet(orders.size());
    for (std::size_t index = 0; index < orders.size(); ++index) {
        auto& sale = saleOfSet[sharing.find_set(index)];
        sale = sale.value_or(sales.size());
        sales.resize(std::max(sales.size(), *sale + 1));
        sales[*sale].orders.push_back(&orders[index]);
        m_saleByOrder[orders[index].id] = *sale;
    }
    for (const auto& [charge, order] : certain) {
        sales[*saleOfSet[sharing.find_set(order)]].charges.push_back(charge);
    }
    return rest;
}

bool Ties::tieByName(const Charge& charge) {
    const Payer payer = m_payers.of(charge);
    Sale* best = nullptr;
    TieStrength strength = TieStrength::Weak;
    for (const OrderId& id : m_matcher->namedOrders(charge)) {
        const auto named = m_saleByOrder.find(id);
        if (named == m_saleByOrder.end()) {
            continue;
        }
        Sale& sale = sales[named->second];
        // A renewal carries the metadata of its sign-up, so it is taken for an order's only while that waits.
        if (charge.hasInvoiceAction && sale.ordersIn(OrderState::Open).empty()) {
            continue;
        }
        const Payer customer = customerOf(sale);
        if (strength == TieStrength::Confirmed) {
            // Its metadata and its reference name two of the customer's orders, and both could use it.
            if (&sale != best && customer.matches(payer) && awaitsPayment(sale) && fitsAmount(charge, sale)) {
                strength = TieStrength::Weak;
                break;
            }
        } else if (customer.matches(payer)) {
            best = &sale;
            strength = TieStrength::Confirmed;
        } else if (best == nullptr && customer.isUnknown() && !charge.hasInvoiceAction &&
                   fitsAmount(charge, sale)) {
            best = &sale;
        }
    }
    if (best != nullptr) {
        best->charges.push_back(&charge);
        best->inferred.emplace_back(&charge, strength);
    }
    return best != nullptr;
}

/// Where different people's payments name an order that could be anyone's, none is taken to be for it.
void Ties::dropContestedTies(Sale& sale) {
    if (sale.inferred.size() < 2) {
        return;
    }
    const auto weak = filtered(sale.charges, [&](const Charge* charge) { return sale.isWeak(*charge); });
    const auto paid = filtered(weak, std::mem_fn(&Charge::tookMoney));
    const auto rivals = filtered(weak, [&](const Charge* charge) {
        return std::ranges::any_of(
            paid, [&](const Charge* other) { return m_payers.of(*other).contradicts(m_payers.of(*charge)); });
    });
    untie(sale, std::ranges::any_of(rivals, &Charge::tookMoney) ? weak : rivals);
}

/// A shop may store each renewal's reference in the order that the sign-up paid for.
void Ties::dropLaterRenewals(Sale& sale) {
    if (!m_allRenewals.empty()) {
        untie(sale, filtered(sale.charges, [&](const Charge* charge) {
                  return isRenewal(*charge) && charge->tiedByHand.isEmpty() &&
                         std::ranges::any_of(sale.charges, [&](const Charge* other) {
                             return other->tookMoney() && other->createdAt < charge->createdAt &&
                                    (charge->hasInvoiceAction ||
                                     charge->createdAt - other->createdAt >= shortestRenewalGap);
                         });
              }));
    }
}

void Ties::untie(Sale& sale, const std::vector<const Charge*>& charges) {
    for (const Charge* charge : charges) {
        std::erase(sale.charges, charge);
        std::erase_if(sale.inferred, [&](const auto& tie) { return tie.first == charge; });
        leaveUntied(*charge);
    }
}

void Ties::leaveUntied(const Charge& charge) {
    // One that names an order of ours was not simply a sale over the counter.
    const bool isOtherSale = charge.isOffline && !m_saleByOrder.contains(charge.metadataOrderId);
    (isRenewal(charge) ? renewals : isOtherSale ? otherSales : untied).push_back(&charge);
}

void Ties::indexSales() {
    m_saleByOrder.clear();
    for (std::size_t index = 0; index < sales.size(); ++index) {
        for (const Charge* charge : sales[index].charges) {
            m_saleByCharge[charge->reference] = index;
        }
        for (const Order* order : sales[index].orders) {
            m_saleByOrder[order->id] = index;
        }
    }
}

const Sale* Ties::saleOf(const Reference& charge) const {
    const auto found = m_saleByCharge.find(charge);
    return found == m_saleByCharge.end() ? nullptr : &sales[found->second];
}

const Sale* Ties::saleOf(const OrderId& order) const {
    const auto found = m_saleByOrder.find(order);
    return found == m_saleByOrder.end() ? nullptr : &sales[found->second];
}

std::vector<const Order*> Ties::ordersOf(const Reference& charge) const {
    if (const Sale* sale = saleOf(charge)) {
        return sale->orders;
    }
    std::vector<const Order*> naming;
    for (const Sale& sale : sales) {
        append(naming, filtered(sale.orders, [&](const Order* order) { return order->reference == charge; }));
    }
    return naming;
}

std::vector<std::pair<const Sale*, const Order*>> Ties::otherSalesNamedBy(const Charge& charge) const {
    std::vector<std::pair<const Sale*, const Order*>> named;
    // A reviewer has overruled what a charge names, and a renewal only repeats its sign-up.
    if (!charge.tiedByHand.isEmpty() || isRenewal(charge)) {
        return named;
    }
    for (const OrderId& id : m_matcher->namedOrders(charge)) {
        if (const Sale* sale = saleOf(id); sale != nullptr && sale != saleOf(charge.reference)) {
            named.emplace_back(sale, *std::ranges::find(sale->orders, id, &Order::id));
        }
    }
    return named;
}

Payer Ties::customerOf(const Sale& sale) const {
    Payer customer;
    for (const Order* order : sale.orders) {
        customer.add(m_payers.of(*order));
    }
    for (const Charge* charge : sale.charges) {
        if (sale.strengthOf(*charge) == TieStrength::Certain) {
            customer.add(m_payers.of(*charge));
        }
    }
    return customer;
}

} // namespace chargeonce
