#include "models/cases/case_loader.h"

#include "models/cases/gatherer.h"
#include "models/cases/known_state.h"
#include "models/core/collections.h"
#include "models/lookup/current_orders.h"
#include "models/session/session.h"
#include "models/storage/schema.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {
namespace {

/// The payments that no order is known to hold. A renewal or a sale at a till is expected to have none.
std::vector<Reference> unplacedPayments(const Ties& ties) {
    auto charges = ties.untied;
    for (const Sale& sale : ties.sales) {
        append(charges, filtered(sale.charges, [&](const Charge* charge) { return sale.isWeak(*charge); }));
    }
    return pluck(filtered(charges, std::mem_fn(&Charge::tookMoney)), &Charge::reference);
}

} // namespace

const Charge* Case::charge(const Reference& reference) const {
    const auto found = std::ranges::find(evidence.charges, reference, &Charge::reference);
    return found == evidence.charges.end() ? nullptr : &*found;
}

CaseLoader::CaseLoader(Session& session, OrdersFrom source, Reach reach)
    : m_session(session), m_source(source), m_reach(reach), m_traits(traitsOf(session)) {}

void CaseLoader::stayOnShopConnection() {
    m_session.workspace(); // Brings it up to date before any lock is held.
    m_staysOnShopConnection = m_session.profile().isInstalled;
}

Workspace CaseLoader::workspace() const {
    return m_staysOnShopConnection ? Workspace(m_session.shopConnection()) : m_session.workspace();
}

Case CaseLoader::load(CaseSeeds seeds) {
    const bool usesMirror = m_source != OrdersFrom::Shop || m_reach == Reach::Whole;
    std::optional<CurrentOrders> indexed;
    if (usesMirror) {
        indexed.emplace(m_session.shop(), m_session.mirror());
    }
    OrderSource& orders = [&]() -> OrderSource& {
        if (m_source == OrdersFrom::Mirror) {
            return m_session.mirror();
        }
        return m_source == OrdersFrom::Shop ? static_cast<OrderSource&>(m_session.shop()) : *indexed;
    }();

    ChargeStore charges(workspace(), m_session.matcher());
    const StoredTies storedTies(m_session, workspace());
    Gatherer gatherer({orders, usesMirror ? &m_session.mirror() : nullptr, charges, storedTies, m_shared},
                      m_session.matcher());
    addStoredState(charges, seeds.reported);
    gatherer.add(std::move(seeds.reported));
    gatherer.add(std::move(seeds.charges));
    gatherer.add(std::move(seeds.orders));
    gatherer.add(seeds.subjects);
    const auto gather = [&]() -> Evidence& {
        return m_reach == Reach::Whole ? gatherer.gather() : gatherer.gatherTied();
    };
    if (m_source != OrdersFrom::Mirror && m_reach == Reach::Whole) {
        // The shop has no index on payment_data, so it is asked only about what the mirror leaves open.
        if (const auto unplaced = unplacedPayments(Ties(gather(), m_traits)); !unplaced.empty()) {
            gatherer.add(indexed->ordersByStoredPayment(unplaced));
        }
    }
    Evidence& evidence = gather();
    if (m_source != OrdersFrom::Mirror) {
        addUnlistedReturns(workspace(), evidence.charges);
    }
    Case loaded(std::move(evidence), m_traits);
    loaded.sought = gatherer.sought();
    return loaded;
}

Case loadCase(Session& session, OrdersFrom source, CaseSeeds seeds, Reach reach) {
    return CaseLoader(session, source, reach).load(std::move(seeds));
}

ShopTraits traitsOf(Session& session) {
    Shop& shop = session.shop();
    return {session.matcher(), shop.layout().markers().has_value(), !shop.whyIncomplete().isEmpty()};
}

Assessment assessNow(Session& session, const Evidence& evidence) {
    return assessNow(session, evidence, Ties(evidence, traitsOf(session)));
}

Assessment assessNow(Session& session, const Evidence& evidence, const Ties& ties) {
    RuleContext context{traitsOf(session), currentTime()};
    for (;;) {
        Assessment assessment = assess(evidence, ties, context);
        auto inDoubt = pluck(assessment.unconfirmed, &Order::reference);
        append(inDoubt, pluck(assessment.partlySeen, &Order::reference));
        // An answer about an order's reference can leave its stored payment in doubt.
        auto unpaid =
            inDoubt.empty() ? std::set<Reference>() : SyncState(session.workspace()).verifiedUnpaid(inDoubt);
        if (unpaid.empty()) {
            return assessment;
        }
        context.verifiedUnpaid.merge(unpaid);
    }
}

void requireWholeShop(Session& session) {
    if (const QString why = session.shop().whyIncomplete(); !why.isEmpty()) {
        throw Failure(FailureKind::Refused,
                      "Nothing can be changed while part of the shop may be out of sight. " + why);
    }
}

void requirePrimary(Session& session) {
    if (readServerState(session.shopConnection()).isReplica) {
        throw Failure(FailureKind::Refused, "This database is a replica, and may not show the order's latest "
                                            "state. Point shop.url at the primary to make changes.");
    }
    session.shop().whyIncompleteNow();
    requireWholeShop(session);
}

} // namespace chargeonce
