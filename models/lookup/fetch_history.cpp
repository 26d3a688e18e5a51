#include "models/lookup/fetch_history.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/findings/account_check.h"
#include "models/lookup/fresh_case.h"
#include "models/lookup/listed_charges.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::size_t mostVerified = 25;
constexpr int mostOlderPages = 20;

class HistoryFetcher {
public:
    HistoryFetcher(Session& session, CurrentOrders& orders, const SearchText& search, CustomerRecords known,
                   const Progress& progress)
        : m_session(session), m_orders(orders), m_search(search), m_known(std::move(known)),
          m_progress(progress) {}

    FetchedHistory fetch() {
        m_progress("Asking Paystack");
        Sync sync(m_session, m_session.paystack());
        if (m_known.matches.charges.empty() && m_known.matches.orders.empty()) {
            findAtPaystack(sync);
        }
        verifyOrders(sync);
        const auto emails = m_known.emails;
        const bool hasHistory = !emails.empty() && std::ranges::all_of(emails, [&](const Email& email) {
            return copyAddressHistory(m_session, email);
        });
        m_fetched.coverage =
            fill("Checked the customer's whole history at Paystack, %1.", localText(currentTime(), zone()));
        readStored();
        if (!hasHistory || !m_search.last4.isEmpty() || needsEveryonesCharges()) {
            catchUpInstead(sync, hasHistory);
            verifyClaims(sync);
            readStored();
        }
        if (m_known.emails != emails) {
            std::ranges::for_each(m_known.emails,
                                  [&](const Email& email) { copyAddressHistory(m_session, email); });
            readStored();
        }
        copyNeighbours();
        confirmFindings(sync);
        if (hasHistory && !std::ranges::any_of(m_known.evidence.charges, &Charge::tookMoney)) {
            requireRightAccount(m_session);
        }
        return m_fetched;
    }

private:
    const QTimeZone& zone() const { return m_session.profile().timezone; }
    void readStored() { m_known = readCustomerRecords(m_session, m_orders, m_search); }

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

    /// "Not charged" needs more than the customer's own history: someone else may have paid for their order.
    bool needsEveryonesCharges() const {
        const Ties ties(m_known.evidence, traitsOf(m_session));
        const auto isUnpaid = [&](const Order& order) {
            const Sale* sale = ties.saleOf(order.id);
            return sale != nullptr && sale->paid().empty();
        };
        // A stray's card may also show, under another address, which order it was for.
        const bool isStray = std::ranges::any_of(m_known.matches.charges, [&](const Charge& charge) {
            return charge.holdsMoney() && contains(ties.untied, charge.id, &Charge::id);
        });
        return isStray || std::ranges::any_of(m_known.matches.orders, isUnpaid) ||
               (!m_known.evidence.orders.empty() && std::ranges::all_of(m_known.evidence.orders, isUnpaid));
    }

    /// An attempt that our copy has as unpaid may have been paid since.
    void verifyClaims(Sync& sync) {
        const auto unpaid = filtered(m_known.claims, std::not_fn(&Charge::tookMoney));
        for (const Charge& claim : unpaid | std::views::take(mostVerified)) {
            sync.update(claim.reference);
        }
    }

    /// The history is listed by address, and an order may have been paid under another.
    void verifyOrders(Sync& sync) {
        auto orders = filtered(m_known.evidence.orders, [&](const Order& order) {
            return !order.reference.isEmpty() && !m_session.matcher().belongsToAnotherShop(order.reference) &&
                   std::ranges::none_of(m_known.evidence.charges, [&](const Charge& charge) {
                       return charge.reference == order.reference &&
                              (charge.tookMoney() || order.state != OrderState::Fulfilled);
                   });
        });
        std::ranges::sort(orders, std::greater(), [&](const Order& order) {
            return std::pair(contains(m_known.matches.orders, order), order.createdAt);
        });
        for (const Order& order : orders | std::views::take(mostVerified)) {
            order.state == OrderState::Fulfilled ? sync.confirm(order.reference)
                                                 : void(sync.update(order.reference));
        }
        auto others = filtered(
            referencesOf(m_session, pointersTo(m_known.evidence.orders)), [&](const Reference& each) {
                const auto charge = std::ranges::find(m_known.evidence.charges, each, &Charge::reference);
                return !contains(m_known.evidence.orders, each, &Order::reference) &&
                       (charge == m_known.evidence.charges.end() || !charge->tookMoney());
            });
        for (const Reference& reference : others | std::views::reverse | std::views::take(mostVerified)) {
            sync.confirm(reference);
        }
        if (!orders.empty() || !others.empty()) {
            readStored();
        }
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
        auto charges = m_known.evidence.charges;
        std::ranges::sort(charges, std::greater(), &Charge::createdAt);
        for (const Charge& charge : charges | std::views::take(hasHistory ? 0 : mostVerified)) {
            sync.update(charge.reference);
        }
        if (!hasHistory) {
            m_fetched.coverage = fill("Checked all of Paystack's charges since %1, up to %2.",
                                      dayText(since, zone()), localText(currentTime(), zone()));
        }
    }

    /// Copies back to the customer's oldest record if that is quick, and gives how far the copy is whole.
    Moment reachBack(Sync& bulk, Period copied) {
        Period wanted = copied;
        for (const Order& order : m_known.evidence.orders) {
            wanted.from = std::min(wanted.from, order.createdAt.value_or(copied.from));
        }
        for (const Charge& charge : m_known.evidence.charges) {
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
        m_fetched.unreadPeriod =
            fill("Paystack does not list this customer's history, and their records go back to "
                 "%1, before what is synced. Sync from that day, then look again.",
                 dayText(wanted.from, zone()));
        return copied.from;
    }

    /// The history is listed by address, so it misses the same card under a mistyped one.
    void copyNeighbours() {
        auto charges = filtered(m_known.evidence.charges, [](const Charge& charge) {
            return charge.holdsMoney() && !charge.cardSignature.isEmpty();
        });
        std::ranges::sort(charges, std::greater(), [&](const Charge& charge) {
            return std::pair(contains(m_known.matches.charges, charge.id, &Charge::id) ||
                                 contains(m_known.matches.orders, charge.reference, &Order::reference),
                             charge.createdAt);
        });
        if (charges.empty()) {
            return;
        }
        const Period around{charges.front().createdAt - duplicateWindow,
                            std::min(charges.front().createdAt + duplicateWindow, currentTime())};
        for (const Period& gap : gapsIn(around, SyncState(m_session.workspace()).coverage())) {
            copyMatching(m_session, m_session.paystack(), {.created = gap}, [&](const Charge& charge) {
                return charge.cardSignature == charges.front().cardSignature;
            });
            readStored();
        }
    }

    /// Before anyone is told that money is owed or refunded, its refunds and disputes are read afresh.
    void confirmFindings(Sync& sync) {
        std::vector<Reference> references;
        const Assessment assessment = assessNow(m_session, m_known.evidence);
        for (const Finding& finding : assessment.findings) {
            append(references, finding.kind == FindingKind::FulfilledNotPaid ? std::vector<Reference>()
                                                                             : finding.references);
        }
        for (const Charge& charge : m_known.evidence.charges) {
            if (std::ranges::any_of(charge.refunds, &Refund::isUnfinished)) {
                references.push_back(charge.reference);
            }
        }
        references = distinct(std::move(references));
        for (const Reference& reference : references | std::views::take(mostVerified)) {
            sync.refresh(reference);
        }
    }

    Session& m_session;
    CurrentOrders& m_orders;
    const SearchText& m_search;
    CustomerRecords m_known;
    const Progress& m_progress;
    FetchedHistory m_fetched;
};

} // namespace

FetchedHistory fetchHistory(Session& session, CurrentOrders& orders, const SearchText& search,
                            CustomerRecords known, const Progress& progress) {
    return HistoryFetcher(session, orders, search, std::move(known), progress).fetch();
}

} // namespace chargeonce
