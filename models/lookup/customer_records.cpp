#include "models/lookup/customer_records.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

/// Drops what the gatherer met on the way that turned out to be someone else's.
Evidence ownPart(const Case& loaded, const Evidence& seeds, const std::vector<Finding>& findings) {
    const Evidence& all = loaded.evidence;
    std::set<OrderId> orders;
    std::set<Reference> charges;
    std::ranges::copy(pluck(seeds.orders, &Order::id), std::inserter(orders, orders.end()));
    std::ranges::copy(pluck(seeds.charges, &Charge::reference), std::inserter(charges, charges.end()));
    const auto join = [&](const std::vector<OrderId>& ids, const std::vector<Reference>& references) {
        if (std::ranges::any_of(ids, [&](const OrderId& id) { return orders.contains(id); }) ||
            std::ranges::any_of(references, [&](const Reference& each) { return charges.contains(each); })) {
            orders.insert(ids.begin(), ids.end());
            charges.insert(references.begin(), references.end());
        }
    };
    for (std::size_t size = 0;
         std::exchange(size, orders.size() + charges.size()) != orders.size() + charges.size();) {
        for (const Sale& sale : loaded.ties.sales) {
            join(pluck(sale.orders, &Order::id), pluck(sale.charges, &Charge::reference));
        }
        for (const Finding& finding : findings) {
            join(finding.orderIds, finding.references);
        }
    }
    return {filtered(all.orders, [&](const Order& order) { return orders.contains(order.id); }),
            filtered(all.charges, [&](const Charge& charge) { return charges.contains(charge.reference); }),
            {},
            all.sharedIdentifiers};
}

std::vector<Charge> claimsOn(const Evidence& own, const Ties& ties) {
    std::vector<const Sale*> unpaid;
    for (const Order& order : own.orders) {
        if (const Sale* sale = ties.saleOf(order.id);
            sale != nullptr && !coverOf(*sale, sale->orders).isCovered()) {
            unpaid.push_back(sale);
        }
    }
    return copiesOf(filtered(ties.untied, [&](const Charge* charge) {
        const QString card = ties.payers().cardOf(*charge);
        const bool isOnOwnCard = !card.isEmpty() && contains(own.charges, card, &Charge::cardSignature);
        const auto named = ties.otherSalesNamedBy(*charge);
        return !contains(own.charges, charge->id, &Charge::id) &&
               std::ranges::any_of(unpaid, [&](const Sale* sale) {
                   return contains(named, sale, [](const auto& each) { return each.first; }) ||
                          (isOnOwnCard &&
                           isSameAmount(sale->credited(*charge), costOf(sale->orders).value_or(Money())));
               });
    }));
}

class CustomerReader {
public:
    CustomerReader(Session& session, CurrentOrders& orders, const SearchText& search)
        : m_session(session), m_orders(orders), m_search(search) {}

    CustomerRecords read() {
        if (!m_search.email.isEmpty() && identifying({m_search.email}).empty()) {
            throw Failure(
                FailureKind::Invalid,
                "Many customers share that address, so it names nobody. Look up a reference or an order id.");
        }
        match();
        Evidence seeds = gatherOwn(m_found.matches);
        // An order and its payment can carry different addresses; both are this customer's.
        auto emails = m_found.customers;
        append(emails, pluck(seeds.orders, &Order::email));
        append(emails, pluck(seeds.charges, &Charge::email));
        m_found.emails = m_found.customers.size() > 1 ? std::vector<Email>() : identifying(std::move(emails));
        for (const Email& email : m_found.emails) {
            append(seeds.orders, m_orders.ordersByEmail(email));
            append(seeds.charges, filtered(m_session.charges().byEmail(email), [&](const Charge& charge) {
                       return !m_session.matcher().belongsToAnotherShop(charge.reference);
                   }));
        }
        m_found.evidence = gatherOwn(seeds);
        return std::move(m_found);
    }

private:
    /// The records that the text itself names.
    void match() {
        ChargeStore charges = m_session.charges();
        const Subjects& named = m_search.subjects;
        m_found.matches = {m_orders.ordersById(named.orders), charges.byId(named.transactions)};
        if (!m_search.last4.isEmpty()) {
            m_found.matches.charges = charges.byCard(m_search.last4, m_search.amountMinor);
        }
        append(m_found.matches.charges, charges.byReference(named.references));
        if (m_found.matches.charges.empty() && m_found.matches.orders.empty()) {
            m_found.matches.orders = m_orders.ordersByReference(named.references);
        }
        auto emails = pluck(m_found.matches.charges, &Charge::email);
        append(emails, pluck(m_found.matches.orders, &Order::email));
        emails.push_back(m_search.email);
        m_found.customers = identifying(std::move(emails));
    }

    std::vector<Email> identifying(std::vector<Email> emails) {
        emails = filtered(distinct(std::move(emails)),
                          [&](const Email& email) { return m_session.matcher().identifiesCustomer(email); });
        m_shared.check(m_session.workspace(), {emails});
        return filtered(emails, [&](const Email& email) { return !m_shared.found().contains(email.text()); });
    }

    Evidence gatherOwn(const Evidence& seeds) {
        if (seeds.orders.size() > mostCustomerRecords || seeds.charges.size() > mostCustomerRecords) {
            throw Failure(
                FailureKind::Invalid,
                fill("This customer has more than %1, so the address is likely a shared one. Add it to "
                     "matching.placeholder_emails, and look up a reference or an order id.",
                     counted(mostCustomerRecords, "record")));
        }
        const Case loaded =
            loadCase(m_session, OrdersFrom::Indexed,
                     {.subjects = {.transactions = chargesOnCardsOf(m_session, seeds.charges)},
                      .orders = seeds.orders,
                      .charges = seeds.charges});
        Evidence own = ownPart(loaded, seeds, assessNow(m_session, loaded.evidence, loaded.ties).findings);
        m_found.claims = claimsOn(own, loaded.ties);
        return own;
    }

    Session& m_session;
    CurrentOrders& m_orders;
    const SearchText& m_search;
    SharedIdentifiers m_shared;
    CustomerRecords m_found;
};

} // namespace

std::vector<TransactionId> chargesOnCardsOf(Session& session, const std::vector<Charge>& charges) {
    const auto cards =
        filtered(distinct(pluck(charges, &Charge::cardSignature)), std::not_fn(&QString::isEmpty));
    SharedIdentifiers shared;
    shared.check(session.workspace(), {.cards = cards});
    std::vector<TransactionId> ids;
    for (const QString& card :
         filtered(cards, [&](const QString& each) { return !shared.found().contains(each); })) {
        append(ids, RelatedCharges(session.workspace()).allOf(card));
    }
    return ids;
}

CustomerRecords readCustomerRecords(Session& session, CurrentOrders& orders, const SearchText& search) {
    return CustomerReader(session, orders, search).read();
}

} // namespace chargeonce
