#include "models/lookup/lookup.h"

#include "models/core/collections.h"
#include "models/findings/account_check.h"
#include "models/findings/coverage.h"
#include "models/findings/scanner.h"
#include "models/lookup/current_orders.h"
#include "models/lookup/decide_verdict.h"
#include "models/lookup/search_text.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

#include <ranges>

namespace chargeonce {
namespace {

/// An address with more records than this is shared by many people, such as a till's.
constexpr std::size_t mostRecords = 2000;
constexpr std::size_t mostVerified = 25;
constexpr int mostOlderPages = 20;

/// Drops what the gatherer met on the way that turned out to be someone else's.
Evidence ownPart(const Evidence& all, const Evidence& seeds, const std::vector<Finding>& findings,
                 const ShopTraits& traits) {
    std::set<OrderId> orders;
    std::set<Reference> charges;
    std::ranges::copy(pluck(seeds.orders, &Order::id), std::inserter(orders, orders.end()));
    std::ranges::copy(pluck(seeds.charges, &Charge::reference), std::inserter(charges, charges.end()));
    const Ties ties = tie(all, traits);
    const auto join = [&](const std::vector<OrderId>& ids, const std::vector<Reference>& references) {
        if (std::ranges::any_of(ids, [&](const OrderId& id) { return orders.contains(id); }) ||
            std::ranges::any_of(references, [&](const Reference& each) { return charges.contains(each); })) {
            orders.insert(ids.begin(), ids.end());
            charges.insert(references.begin(), references.end());
        }
    };
    for (std::size_t size = 0;
         std::exchange(size, orders.size() + charges.size()) != orders.size() + charges.size();) {
        for (const Sale& sale : ties.sales) {
            join(pluck(sale.orders, &Order::id), pluck(sale.charges, &Charge::reference));
        }
        for (const Finding& finding : findings) {
            join(finding.orderIds, finding.references);
        }
    }
    return {filtered(all.orders, [&](const Order& order) { return orders.contains(order.id); }),
            filtered(all.charges, [&](const Charge& charge) { return charges.contains(charge.reference); })};
}

class Lookup {
public:
    Lookup(Session& session, const QString& text, const Progress& progress)
        : m_session(session), m_search(readSearchText(text)), m_progress(progress),
          m_orders(session.shop(), session.mirror()) {}

    LookupResult run(LookupDepth depth) {
        readStored();
        QString whyIncomplete = "Paystack has not been asked yet.";
        if (depth == LookupDepth::Live) {
            const auto asked = attempt([&] { askPaystack(); });
            m_session.cancellation().check();
            whyIncomplete =
                asked ? m_unreadPeriod
                      : "Paystack could not be asked, so a payment or a refund may be missing here.";
            if (!asked) {
                m_result.paystackFailure = asked.error();
                m_result.notChecked.append("The customer's history at Paystack. " + asked.error().message());
            }
            readStored();
        }
        if (!whyIncomplete.isEmpty()) {
            const auto coverage = SyncState(m_session.workspace()).coverage();
            m_result.coverage = coverage.empty() ? "Rests on the shop's orders alone."
                                                 : fill("Rests on our copy of Paystack, up to %1.",
                                                        localText(coverage.back().to, zone()));
        }
        if (m_result.customers.size() > 1) {
            whyIncomplete = fill("This fits %1. Look up one of their e-mail addresses: %2.",
                                 counted(std::ssize(m_result.customers), "customer"),
                                 toTexts(m_result.customers).mid(0, 10).join(", "));
        }
        conclude(whyIncomplete);
        return std::move(m_result);
    }

private:
    const QTimeZone& zone() const { return m_session.profile().timezone; }

    /// The records that the text itself names.
    void match() {
        ChargeStore charges = m_session.charges();
        const Subjects& named = m_search.subjects;
        m_matches = {m_orders.ordersById(named.orders), charges.byId(named.transactions)};
        if (!m_search.last4.isEmpty()) {
            m_matches.charges = charges.byCard(m_search.last4, m_search.amountMinor);
        }
        append(m_matches.charges, charges.byReference(named.references));
        if (m_matches.charges.empty() && m_matches.orders.empty()) {
            m_matches.orders = m_orders.ordersByReference(named.references);
        }
        auto emails = pluck(m_matches.charges, &Charge::email);
        append(emails, pluck(m_matches.orders, &Order::email));
        emails.push_back(m_search.email);
        m_result.customers = identifying(std::move(emails));
    }

    std::vector<Email> identifying(std::vector<Email> emails) const {
        return filtered(distinct(std::move(emails)),
                        [&](const Email& email) { return m_session.matcher().identifiesCustomer(email); });
    }

    Evidence gatherOwn(const Evidence& seeds) {
        if (seeds.orders.size() > mostRecords || seeds.charges.size() > mostRecords) {
            throw Failure(
                FailureKind::Invalid,
                fill("This customer has more than %1, so the address is likely a shared one. Add it to "
                     "matching.placeholder_emails, and look up a reference or an order id.",
                     counted(mostRecords, "record")));
        }
        Gatherer gatherer(m_orders, m_session.charges(), m_session.matcher());
        gatherer.add(seeds.orders);
        gatherer.add(seeds.charges);
        const Evidence& all = gatherer.gather();
        return ownPart(all, seeds, assessNow(m_session, all).findings, traitsOf(m_session));
    }

    void readStored() {
        if (!m_search.email.isEmpty() && !m_session.matcher().identifiesCustomer(m_search.email)) {
            throw Failure(FailureKind::Invalid, "That is a placeholder address, shared by many customers. "
                                                "Look up a reference or an order id.");
        }
        match();
        Evidence seeds = gatherOwn(m_matches);
        // An order and its payment can carry different addresses; both are this customer's.
        auto emails = m_result.customers;
        append(emails, pluck(seeds.orders, &Order::email));
        append(emails, pluck(seeds.charges, &Charge::email));
        m_emails = m_result.customers.size() > 1 ? std::vector<Email>() : identifying(std::move(emails));
        for (const Email& email : m_emails) {
            append(seeds.orders, m_orders.ordersByEmail(email));
            append(seeds.charges, filtered(m_session.charges().byEmail(email), [&](const Charge& charge) {
                       return !m_session.matcher().belongsToAnotherShop(charge.reference);
                   }));
        }
        m_result.evidence = gatherOwn(seeds);
    }

    void askPaystack() {
        m_progress("Asking Paystack");
        Sync sync(m_session, m_session.paystack());
        if (m_matches.charges.empty() && m_matches.orders.empty()) {
            findAtPaystack(sync);
        }
        verifyOrders(sync);
        const auto emails = m_emails;
        const bool hasHistory = !emails.empty() && std::ranges::all_of(emails, [&](const Email& email) {
            return copyHistory(sync, email);
        });
        m_result.coverage =
            fill("Checked the customer's whole history at Paystack, %1.", localText(currentTime(), zone()));
        if (!hasHistory || !m_search.last4.isEmpty()) {
            catchUpInstead(sync, hasHistory);
        }
        readStored();
        if (m_emails != emails) {
            std::ranges::for_each(m_emails, [&](const Email& email) { copyHistory(sync, email); });
            readStored();
        }
        copyNeighbours(sync);
        confirmFindings(sync);
        if (hasHistory && !std::ranges::any_of(m_result.evidence.charges, &Charge::tookMoney)) {
            requireRightAccount(m_session);
        }
    }

    void findAtPaystack(Sync& sync) {
        const Moment askedAt = currentTime();
        for (const Reference& reference : m_search.subjects.references) {
            sync.refresh(reference);
        }
        for (const TransactionId id : m_search.subjects.transactions) {
            if (const auto found = m_session.paystack().fetch(id)) {
                sync.saveWithReturns({found->charge}, askedAt);
            }
        }
        readStored();
    }

    /// The history is listed by address, and an order may have been paid under another.
    void verifyOrders(Sync& sync) {
        auto orders = filtered(m_result.evidence.orders, [&](const Order& order) {
            return !order.reference.isEmpty() &&
                   std::ranges::none_of(m_result.evidence.charges, [&](const Charge& charge) {
                       return charge.reference == order.reference &&
                              (charge.tookMoney() || order.state != OrderState::Fulfilled);
                   });
        });
        std::ranges::sort(orders, std::greater(), [&](const Order& order) {
            return std::pair(contains(m_matches.orders, order), order.createdAt);
        });
        for (const Order& order : orders | std::views::take(mostVerified)) {
            order.state == OrderState::Fulfilled ? sync.confirm(order.reference)
                                                 : void(sync.update(order.reference));
        }
        if (!orders.empty()) {
            readStored();
        }
    }

    bool copyHistory(Sync& sync, const Email& email) {
        const auto customer = m_session.paystack().customerId(email);
        return customer && copyMatching(sync, {.customerId = *customer},
                                        [&](const Charge& charge) { return charge.email == email; });
    }

    /// False if the list is too long to read while someone waits.
    bool copyMatching(Sync& sync, const ChargeQuery& query,
                      const std::function<bool(const Charge&)>& isWanted) {
        ChargePage page;
        std::size_t count = 0;
        do {
            const Moment askedAt = currentTime();
            page = m_session.paystack().listCharges(query, page.nextCursor);
            count += page.charges.size();
            sync.saveWithReturns(filtered(page.charges, std::cref(isWanted)), askedAt);
        } while (!page.nextCursor.isEmpty() && count <= mostRecords);
        return page.nextCursor.isEmpty();
    }

    /// Where Paystack cannot list this customer's charges, only a complete copy of all charges will do.
    void catchUpInstead(Sync& sync, bool hasHistory) {
        requireRightAccount(m_session);
        const Period period = defaultSyncPeriod(currentTime());
        Sync bulk(m_session, m_session.backgroundPaystack(), m_progress);
        sync.copyNewest();
        if (!gapsIn({period.from, period.to - 1min}, SyncState(m_session.workspace()).coverage()).empty()) {
            bulk.copyReturns(period.from);
            while (bulk.copyGap(period)) {
            }
        }
        readStored();
        const Moment since = hasHistory ? period.from : reachBack(bulk, period);
        auto charges = m_result.evidence.charges;
        std::ranges::sort(charges, std::greater(), &Charge::createdAt);
        for (const Charge& charge : charges | std::views::take(hasHistory ? 0 : mostVerified)) {
            sync.update(charge.reference);
        }
        if (!hasHistory) {
            m_result.coverage = fill("Checked all of Paystack's charges since %1, up to %2.",
                                     dayText(since, zone()), localText(currentTime(), zone()));
        }
    }

    /// Copies back to the customer's oldest record if that is quick, and gives how far the copy is whole.
    Moment reachBack(Sync& bulk, Period copied) {
        Period wanted = copied;
        for (const Order& order : m_result.evidence.orders) {
            wanted.from = std::min(wanted.from, order.createdAt.value_or(copied.from));
        }
        for (const Charge& charge : m_result.evidence.charges) {
            wanted.from = std::min(wanted.from, charge.createdAt);
        }
        if (wanted == copied) {
            return copied.from;
        }
        wanted = {wanted.from - 1h, copied.from};
        bulk.copyReturns(wanted.from);
        for (int page = 0; page < mostOlderPages; ++page) {
            if (!bulk.copyGap(wanted)) {
                readStored();
                return wanted.from;
            }
        }
        m_unreadPeriod = fill("Paystack does not list this customer's history, and their records go back to "
                              "%1, before what is synced. Sync from that day, then look again.",
                              dayText(wanted.from, zone()));
        return copied.from;
    }

    /// The history is listed by address, so it misses the same card under a mistyped one.
    void copyNeighbours(Sync& sync) {
        auto charges = filtered(m_result.evidence.charges, [](const Charge& charge) {
            return charge.holdsMoney() && !charge.cardSignature.isEmpty();
        });
        std::ranges::sort(charges, std::greater(), [&](const Charge& charge) {
            return std::pair(contains(m_matches.charges, charge.id, &Charge::id) ||
                                 contains(m_matches.orders, charge.reference, &Order::reference),
                             charge.createdAt);
        });
        if (charges.empty()) {
            return;
        }
        const Period around{charges.front().createdAt - duplicateWindow,
                            std::min(charges.front().createdAt + duplicateWindow, currentTime())};
        for (const Period& gap : gapsIn(around, SyncState(m_session.workspace()).coverage())) {
            copyMatching(sync, {.created = gap}, [&](const Charge& charge) {
                return charge.cardSignature == charges.front().cardSignature;
            });
            readStored();
        }
    }

    /// Before anyone is told that money is owed or refunded, its refunds and disputes are read afresh.
    void confirmFindings(Sync& sync) {
        std::vector<Reference> references;
        for (const Finding& finding : assessNow(m_session, m_result.evidence).findings) {
            append(references, finding.kind == FindingKind::FulfilledNotPaid ? std::vector<Reference>()
                                                                             : finding.references);
        }
        for (const Charge& charge : m_result.evidence.charges) {
            if (std::ranges::any_of(charge.refunds, &Refund::isUnfinished)) {
                references.push_back(charge.reference);
            }
        }
        references = distinct(std::move(references));
        for (const Reference& reference : references | std::views::take(mostVerified)) {
            sync.refresh(reference);
        }
    }

    void conclude(const QString& whyIncomplete) {
        Evidence& evidence = m_result.evidence;
        evidence.markers = m_orders.markersFor(evidence.charges);
        const bool isOneCustomer = m_result.customers.size() <= 1;
        m_result.findings = isOneCustomer ? assessNow(m_session, evidence).findings : std::vector<Finding>();
        m_result.timeline = buildTimeline(
            evidence, m_session.audit().about(toTexts(pluck(evidence.charges, &Charge::reference))));
        m_result.notChecked += m_session.shop().layout().blindSpots();
        for (const Order& order : evidence.orders) {
            if (order.state == OrderState::Unknown) {
                m_result.notChecked.append(
                    fill("Whether order %1 was fulfilled: the profile does not list its status, \"%2\".",
                         order.id, order.status));
            }
        }
        m_result.coverage = (m_result.coverage + ' ' + replicaNote(m_session)).trimmed();
        const bool isAboutOneCharge = m_matches.charges.size() == 1 && m_search.last4.isEmpty();
        const Ties ties = tie(evidence, traitsOf(m_session));
        m_result.verdict =
            decideVerdict({evidence, ties, m_result.findings,
                           m_matches.orders.empty() ? OrderId() : m_matches.orders.front().id,
                           isAboutOneCharge ? m_matches.charges.front().reference : Reference(),
                           whyIncomplete, m_session.profile().name, zone(), currentTime()});
        if (!isOneCustomer) {
            m_result.verdict.reply.clear();
        }
    }

    Session& m_session;
    SearchText m_search;
    const Progress& m_progress;
    CurrentOrders m_orders;
    Evidence m_matches;
    std::vector<Email> m_emails;
    QString m_unreadPeriod;
    LookupResult m_result;
};

} // namespace

LookupResult lookUp(Session& session, const QString& text, LookupDepth depth, const Progress& progress) {
    return Lookup(session, text, progress).run(depth);
}

} // namespace chargeonce
