#pragma once

#include "models/cases/shared_identifiers.h"
#include "models/domain/rules.h"
#include "models/shop/recheck_queue.h"

namespace chargeonce {

class Session;

enum class OrdersFrom {
    Mirror,  ///< For alerts and reviews. It may be behind the shop.
    Indexed, ///< The shop as it is now, through the mirror's indexes. For someone who only looks.
    Shop,    ///< The shop as it is now. For a change.
};

enum class Reach {
    Tied,  ///< What bears on the orders, and no more. It needs no mirror, and suits the gateway.
    Whole, ///< Also the look-alike charges that the rules compare.
};

/// Where a case starts from.
struct CaseSeeds {
    Subjects subjects;
    std::vector<Order> orders;
    std::vector<Charge> charges;
    /// Charges as a webhook or a verify showed them. Whatever has gone back since is added to them.
    std::vector<Charge> reported;
};

/// Some orders and charges, with everything that could change what is said of them, and their ties. Markers
/// are left to the caller.
struct Case {
    Case(Evidence records, const ShopTraits& shop) : evidence(std::move(records)), ties(evidence, shop) {}
    Case(Case&&) = default;
    Case& operator=(Case&&) = default;
    ~Case() = default;
    Q_DISABLE_COPY(Case)

    /// Null if there is none.
    const Charge* charge(const Reference& reference) const;

    Evidence evidence;
    Ties ties;
    Subjects sought; ///< Every order id and reference that was looked for, whether or not a record has it.
};

/// The one way to load a case. It reads in batches, so a scan and a single lookup take the same few queries.
/// Unless the orders come from the mirror, charges also get the refunds and disputes that only a webhook or
/// an open intent has told of.
class CaseLoader {
public:
    CaseLoader(Session& session, OrdersFrom source, Reach reach = Reach::Whole);

    /// Reads an installed workspace through the shop's connection. A caller that holds locks there needs
    /// this: behind a pooler, a second connection might wait for ever for the first.
    void stayOnShopConnection();

    Case load(CaseSeeds seeds);

    const ShopTraits& traits() const { return m_traits; }
    /// Of all the cases that it has loaded.
    const std::set<QString>& sharedIdentifiers() const { return m_shared.found(); }

private:
    Workspace workspace() const;

    Session& m_session;
    OrdersFrom m_source;
    Reach m_reach;
    ShopTraits m_traits;
    bool m_staysOnShopConnection = false;
    SharedIdentifiers m_shared;
};

Case loadCase(Session& session, OrdersFrom source, CaseSeeds seeds, Reach reach = Reach::Whole);

ShopTraits traitsOf(Session& session);

/// Runs the rules with what verify has shown so far. The evidence must already hold its markers.
Assessment assessNow(Session& session, const Evidence& evidence);
Assessment assessNow(Session& session, const Evidence& evidence, const Ties& ties);

/// Throws a `Refused` failure if the shop may have orders, or changes to them, that we cannot see.
void requireWholeShop(Session& session);
/// The same, asked afresh, for a person's change. It also refuses a replica that keeps up.
void requirePrimary(Session& session);

} // namespace chargeonce
