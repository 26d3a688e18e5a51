#pragma once

#include "models/shop/order_source.h"
#include "models/storage/connection.h"

namespace chargeonce {

struct Profile;

struct OrderFilter {
    QString search; ///< An id, or the start of a reference or an e-mail address.
    std::optional<OrderState> state;
    bool withReferenceOnly = false;
};

/// A local, indexed copy of the shop's mapped columns, so that searching and paging cost the shop nothing
/// and need no index there. It is a cache: deleting its file loses nothing. `MirrorUpdater` writes it.
class Mirror : public OrderSource {
public:
    Mirror(const Profile& profile, const Cancellation& cancellation);

    /// False until the first copy is complete; the lists are empty until then.
    bool isBuilt();

    std::vector<Order> ordersById(const std::vector<OrderId>& ids) override;
    std::vector<Order> ordersByReference(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByStoredPayment(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByEmail(const Email& email) override;
    std::vector<Marker> markersFor(const std::vector<Charge>& charges) override;

    /// Both newest first. Markers are searched by event id, or the start of a reference.
    Page<Order> orders(const OrderFilter& filter, const PageRequest& request);
    Page<Marker> markers(const QString& search, const PageRequest& request);
    std::int64_t orderCount();
    std::int64_t markerCount();

    Connection& connection() { return *m_connection; }
    /// The shop and mapping that this profile wants a copy of.
    const QString& signature() const { return m_signature; }
    std::optional<QString> note(const QString& name);
    void setNote(const QString& name, const QString& value);

private:
    std::vector<Order> ordersWhere(const char* condition, const Values& values);

    std::unique_ptr<Connection> m_connection;
    QString m_signature;
};

} // namespace chargeonce
