#pragma once

#include "tests/soak/plan.h"
#include "tests/soak/wire.h"

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

namespace soak {

class Site;

/// The numbers of the orders, notices or keys that break each promise.
using Breaches = std::map<std::string, std::set<int>>;

/// Plays the shop's server, notes what it and the clients were told, and judges that at the end.
/// Every member is thread-safe.
class Auditor {
public:
    /// A delivery, a forwarded event or a run of a keyed request.
    Answer onUpstream(const Request& request);
    /// The last answer that a client got for the item.
    void onAnswer(const Item& item, const Answer& answer);

    /// How many acknowledged events have not shown at the shop yet.
    std::int64_t backlog();
    Breaches judge(const Site& site);
    std::string summary();

private:
    std::mutex m_mutex;
    std::map<Kind, std::set<int>> m_acknowledged;
    std::unordered_map<int, std::size_t> m_deliveries; ///< By order: a hash of the key and the body.
    std::set<int> m_forwarded;
    std::unordered_map<int, int> m_runs;
    std::set<int> m_stuckKeys;
    std::int64_t m_repeatedDeliveries = 0;
    Breaches m_breaches;
};

} // namespace soak
