#pragma once

#include "models/core/moment.h"

#include <mutex>

namespace chargeonce {

class PaystackClient;

/// How long a checkout link is handed out for. Paystack does not say whether a link outlives the account's
/// payment session timeout, so it is taken not to. Any thread may use it.
class LinkLifetime {
public:
    /// Asks Paystack now and then. It never fails: a restricted key may not read the timeout.
    Duration get(PaystackClient& paystack);

private:
    static constexpr Duration whereUnknown = 15min;

    std::mutex m_mutex;
    Duration m_lifetime = whereUnknown;
    std::optional<std::chrono::steady_clock::time_point> m_askedAt;
};

} // namespace chargeonce
