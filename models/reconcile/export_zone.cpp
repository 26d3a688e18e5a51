#include "models/reconcile/export_zone.h"

#include "models/core/collections.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

/// Every zone is a whole number of these from UTC.
using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;

constexpr Duration furthestZone = 14h;
constexpr std::size_t rowsPerBatch = 200;
constexpr std::size_t enoughMatches = 50;
/// Past the first batch, only one row in this many is looked up.
constexpr std::int64_t thinning = 20;

/// A row's time, read as UTC, beside the times that are known of the same payment.
struct Match {
    Moment written;
    std::vector<Moment> known;
};

struct Matches {
    const char* source;
    Duration tolerance;
    std::size_t fewest; ///< It takes this many to show a zone.
    std::vector<Match> rows;

    std::size_t fitting(const QTimeZone& zone) const {
        return std::ranges::count_if(rows, [&](const Match& row) {
            return std::ranges::any_of(row.known, [&](Moment known) {
                const std::chrono::seconds offset(toDateTime(known, zone).offsetFromUtc());
                return std::chrono::abs(row.written - offset - known) <= tolerance;
            });
        });
    }

    /// The zone that most rows fit. UTC wins a draw, and then the profile's, which knows its summer time.
    std::optional<ExportZone> shownZone(const QTimeZone& profileZone) const {
        std::vector<int> offsets;
        for (const Match& row : rows) {
            for (const Moment known : row.known) {
                if (const auto offset = std::chrono::round<QuarterHours>(row.written - known);
                    std::chrono::abs(offset) <= furthestZone) {
                    offsets.push_back(static_cast<int>(offset / 1s));
                }
            }
        }
        std::vector zones{QTimeZone::utc(), profileZone};
        append(zones, pluck(distinct(offsets), [](int offset) { return QTimeZone(offset); }));
        const QTimeZone best =
            std::ranges::max(zones, {}, [this](const QTimeZone& zone) { return fitting(zone); });
        const std::size_t count = fitting(best);
        if (count < fewest || count * 2 <= rows.size()) {
            return std::nullopt;
        }
        return ExportZone{
            best, fill("Times with no zone were read as %1, which fits %2 in %3 of %4 compared.",
                       QString::fromUtf8(best.id()), source, count, counted(std::ssize(rows), "row"))};
    }
};

class ZoneFinder {
public:
    explicit ZoneFinder(Session& session) : m_session(session) {}

    /// False once it has seen enough.
    bool take(const ExportedCharge& row) {
        if (!row.charge.tookMoney()) {
            return true;
        }
        const Moment at = row.charge.happenedAt();
        m_hasTimesOfDay = m_hasTimesOfDay || at != std::chrono::floor<std::chrono::days>(at);
        ++m_paidRows;
        if (std::cmp_less_equal(m_paidRows, rowsPerBatch) || m_paidRows % thinning == 0) {
            m_batch.push_back(row.charge);
        }
        if (m_batch.size() == rowsPerBatch) {
            compare();
        }
        return m_charges.rows.size() + m_orders.rows.size() < enoughMatches;
    }

    ExportZone conclude() {
        compare();
        const QTimeZone& zone = m_session.profile().timezone;
        if (m_paidRows > 0 && !m_hasTimesOfDay) {
            return {zone,
                    fill("Dates with no time of day were read as days in %1.", QString::fromUtf8(zone.id()))};
        }
        // A shop's clock can be wrong, so its orders speak only where Paystack's records do not.
        return (m_charges.rows.empty() ? m_orders : m_charges)
            .shownZone(zone)
            .value_or(ExportZone{QTimeZone::utc(),
                                 "Times with no zone were read as UTC, since no matched rows "
                                 "show another zone."});
    }

private:
    void compare() {
        const auto batch = std::exchange(m_batch, {});
        auto references = pluck(batch, &Charge::reference);
        std::erase(references, Reference());
        auto stored = m_session.charges().byId(pluck(batch, &Charge::id));
        append(stored, m_session.charges().byReference(references));
        const auto orders =
            references.empty() ? std::vector<Order>() : m_session.mirror().ordersByReference(references);
        for (const Charge& row : batch) {
            const auto charge = std::ranges::find_if(stored, [&](const Charge& each) {
                return each.tookMoney() && (each.id == row.id || each.reference == row.reference);
            });
            const auto order = std::ranges::find(orders, row.reference, &Order::reference);
            if (charge != stored.end()) {
                m_charges.rows.push_back({row.happenedAt(), {charge->happenedAt(), charge->createdAt}});
            } else if (order != orders.end() && (order->paidAt || order->createdAt)) {
                const Moment at = order->paidAt ? *order->paidAt : *order->createdAt;
                m_orders.rows.push_back({row.happenedAt(), {at, order->createdAt.value_or(at)}});
            }
        }
    }

    Session& m_session;
    std::vector<Charge> m_batch;
    Matches m_charges{"Paystack's records", 1min, 1};
    Matches m_orders{"the shop's orders", 7min, 3};
    std::int64_t m_paidRows = 0;
    bool m_hasTimesOfDay = false;
};

} // namespace

ExportZone findExportZone(Session& session, const QString& path) {
    ZoneFinder finder(session);
    skimDashboardExport(
        {path, QTimeZone::utc(), session.profile().orders.defaultCurrency},
        [&](const ExportedCharge& row) { return finder.take(row); }, session.cancellation());
    return finder.conclude();
}

} // namespace chargeonce
