#include "models/checkout/link_lifetime.h"

#include "models/core/failure.h"
#include "models/paystack/paystack_client.h"
#include "models/paystack/reply_parser.h"

namespace chargeonce {
namespace {

/// Also where the account has no timeout, since nothing promises that a link lasts for ever.
constexpr std::chrono::seconds longestLifetime = 24h;
constexpr Duration askingInterval = 1min;

std::optional<Duration> askFor(PaystackClient& paystack) {
    const auto text = attempt([&] {
        const HttpResponse response = paystack.read("/integration/payment_session_timeout", {});
        return response.status == 200 ? memberOf(memberOf(response.body, "data"), "payment_session_timeout")
                                      : QByteArray();
    });
    bool isNumber = false;
    const std::chrono::seconds timeout(text.value_or(QByteArray()).toLongLong(&isNumber));
    if (!isNumber) {
        return std::nullopt;
    }
    return timeout > 0s ? std::min(timeout, longestLifetime) : longestLifetime;
}

} // namespace

Duration LinkLifetime::get(PaystackClient& paystack) {
    const auto now = std::chrono::steady_clock::now();
    std::unique_lock lock(m_mutex);
    if (!m_askedAt || now - *m_askedAt > askingInterval) {
        // Others go by the last answer meanwhile.
        m_askedAt = now;
        lock.unlock();
        const auto asked = askFor(paystack);
        lock.lock();
        m_lifetime = asked.value_or(m_lifetime);
    }
    return m_lifetime;
}

} // namespace chargeonce
