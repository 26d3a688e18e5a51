#include "tests/soak/traffic.h"

#include <QDateTime>

#include <openssl/hmac.h>

namespace soak {
namespace {

using namespace std::chrono_literals;

constexpr int clientCount = 64;
constexpr auto pause = 20ms;

std::string signatureOf(const std::string& key, const std::string& body) {
    QByteArray digest(EVP_MD_get_size(EVP_sha512()), '\0');
    HMAC(EVP_sha512(), key.data(), static_cast<int>(key.size()),
         reinterpret_cast<const unsigned char*>(body.data()), body.size(),
         reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest.toHex().toStdString();
}

bool asksForRetry(const Answer& answer) {
    return answer.status == 0 || answer.status == 502 || answer.status == 503;
}

} // namespace

Traffic::Traffic(const Plan& plan, Site& site, Auditor& auditor)
    : m_plan(plan), m_site(site), m_auditor(auditor),
      m_paidAt(QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString()) {
    for (int count = 0; count < clientCount; ++count) {
        m_clients.emplace_back([this](const std::stop_token& stop) { send(stop); });
    }
}

Traffic::~Traffic() {
    for (std::jthread& client : m_clients) {
        client.request_stop();
    }
    m_site.stopGateways();
}

Request Traffic::requestFor(const Item& item) const {
    const std::string body = bodyOf(item, m_paidAt);
    if (item.kind == Kind::KeyedRequest) {
        return {"/orders", {{"Idempotency-Key", "key-" + std::to_string(item.number)}}, body};
    }
    return {"/webhooks/paystack", {{"x-paystack-signature", signatureOf(m_site.paystackKey(), body)}}, body};
}

void Traffic::send(const std::stop_token& stop) {
    std::array gateways{Client(m_site.gatewayPorts()[0]), Client(m_site.gatewayPorts()[1])};
    while (!stop.stop_requested()) {
        std::size_t position = m_taken;
        if (position >= m_allowed) {
            std::this_thread::sleep_for(pause);
            continue;
        }
        if (!m_taken.compare_exchange_strong(position, position + 1)) {
            continue;
        }
        const Item& item = m_plan.items.at(position);
        const Request request = requestFor(item);
        for (int tries = 0; !stop.stop_requested(); ++tries, ++m_retries) {
            const Answer answer = gateways.at((item.gateway + tries) % 2).post(request);
            if (!asksForRetry(answer)) {
                m_auditor.onAnswer(item, answer);
                ++m_answered;
                break;
            }
            std::this_thread::sleep_for(std::min(tries, 10) * pause);
        }
    }
}

} // namespace soak
