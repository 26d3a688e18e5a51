#include "app/sandbox/simulated_paystack.h"

#include "app/sandbox/refund_api.h"
#include "app/sandbox/webhook_log.h"

#include <QLocale>
#include <QUuid>

#include <thread>

namespace chargeonce {
namespace {

constexpr std::size_t maxLoggedRequests = 10'000;

Secret newKey(Mode mode) {
    return Secret(
        fill("sk_%1_simulated%2", codeOf(mode), QUuid::createUuid().toString(QUuid::Id128)).toLatin1());
}

ServerResponse proxyPage(int status, const QByteArray& title) {
    return {status,
            {{"Content-Type", "text/html"}},
            "<!DOCTYPE html>\n<html><head><title>" + title + "</title></head><body><h1>" + title +
                "</h1></body></html>\n"};
}

QByteArray httpDate() {
    return QLocale::c()
        .toString(QDateTime::currentDateTimeUtc(), u"ddd, dd MMM yyyy HH:mm:ss 'GMT'")
        .toLatin1();
}

} // namespace

SimulatedPaystack::SimulatedPaystack(Mode mode)
    : m_mode(mode), m_key(newKey(mode)), m_webhooks(std::make_shared<WebhookLog>(m_key)),
      m_api{.isLive = mode == Mode::Live},
      m_server([this](const ServerRequest& request) { return serve(request); }, {.workerThreads = 16}) {}

Charge SimulatedPaystack::put(Charge charge) {
    const std::scoped_lock lock(m_mutex);
    charge.isLive = m_api.isLive;
    return m_ledger.put(std::move(charge));
}

std::optional<Charge> SimulatedPaystack::find(const Reference& reference) const {
    const std::scoped_lock lock(m_mutex);
    const Charge* charge = m_ledger.find(reference);
    return charge ? std::optional(*charge) : std::nullopt;
}

void SimulatedPaystack::advanceRefunds(const QString& status, Moment madeBy) {
    const std::scoped_lock lock(m_mutex);
    moveRefundsOn(m_ledger, status, madeBy);
}

void SimulatedPaystack::setIgnoresRefundReferences(bool ignores) {
    const std::scoped_lock lock(m_mutex);
    m_api.ignoresRefundReferences = ignores;
}

void SimulatedPaystack::setLinkLifetime(std::chrono::seconds lifetime) {
    const std::scoped_lock lock(m_mutex);
    m_api.linkLifetime = lifetime;
}

std::optional<Charge> SimulatedPaystack::openLink(const QString& url) const {
    const std::scoped_lock lock(m_mutex);
    const Charge* charge = m_ledger.findByCheckoutLink(url);
    if (charge == nullptr || charge->tookMoney() ||
        (m_api.linkLifetime > 0s && charge->createdAt + m_api.linkLifetime <= currentTime())) {
        return std::nullopt;
    }
    return *charge;
}

void SimulatedPaystack::dropReplies(int posts) {
    const std::scoped_lock lock(m_mutex);
    m_repliesToDrop = posts;
}

std::vector<Settlement> SimulatedPaystack::settle(Moment cutoff, Moment at, const QString& status) {
    const std::scoped_lock lock(m_mutex);
    return m_ledger.payouts().settle(m_ledger, cutoff,
                                     {.status = status, .settledAt = at, .isLive = m_api.isLive});
}

void SimulatedPaystack::restate(const Settlement& settlement) {
    const std::scoped_lock lock(m_mutex);
    m_ledger.payouts().restate(settlement);
}

void SimulatedPaystack::setOutage(bool isDown) {
    const std::scoped_lock lock(m_mutex);
    m_isDown = isDown;
}

void SimulatedPaystack::setRateLimit(int limit, std::chrono::seconds window) {
    const std::scoped_lock lock(m_mutex);
    m_rateLimit = limit;
    m_rateWindow = window;
    m_windowEnd = {};
}

void SimulatedPaystack::setLatency(Duration latency) {
    const std::scoped_lock lock(m_mutex);
    m_latency = latency;
}

void SimulatedPaystack::setPageCap(int rows) {
    const std::scoped_lock lock(m_mutex);
    m_api.pageCap = std::max(rows, 1);
}

void SimulatedPaystack::intercept(Interceptor interceptor) {
    const std::scoped_lock lock(m_mutex);
    m_interceptor = std::move(interceptor);
}

std::vector<PaystackRequest> SimulatedPaystack::requests() const {
    const std::scoped_lock lock(m_mutex);
    return {m_requests.begin(), m_requests.end()};
}

void SimulatedPaystack::clearRequests() {
    const std::scoped_lock lock(m_mutex);
    m_requests.clear();
}

std::optional<ServerResponse> SimulatedPaystack::serve(const ServerRequest& request) {
    PaystackRequest logged{QString::fromLatin1(request.method), QUrl::fromPercentEncoding(request.path),
                           queryParameters(request.query)};
    std::unique_lock lock(m_mutex);
    const Interceptor interceptor = m_interceptor;
    const Duration latency = m_latency;
    lock.unlock();
    std::this_thread::sleep_for(latency);
    const auto substitute = interceptor ? interceptor(logged) : std::nullopt;

    lock.lock();
    ServerResponse response = substitute ? *substitute : answer(request);
    response.headers.emplace_back("Date", httpDate());
    logged.status = response.status;
    m_requests.push_back(std::move(logged));
    if (m_requests.size() > maxLoggedRequests) {
        m_requests.pop_front();
    }
    if (request.method == "POST" && m_repliesToDrop > 0) {
        --m_repliesToDrop;
        return std::nullopt;
    }
    return response;
}

ServerResponse SimulatedPaystack::answer(const ServerRequest& request) {
    if (m_isDown) {
        return proxyPage(502, "502 Bad Gateway");
    }
    if (request.header("User-Agent").isEmpty()) {
        return proxyPage(403, "Access denied");
    }
    if (request.header("Authorization") != "Bearer " + m_key.reveal()) {
        return paystackError(401, "Invalid key", "invalid_Key");
    }
    const auto now = std::chrono::steady_clock::now();
    if (now >= m_windowEnd) {
        m_windowEnd = now + m_rateWindow;
        m_usedInWindow = 0;
    }
    ServerResponse response = ++m_usedInWindow > m_rateLimit
                                  ? paystackError(429, "Too many requests", "rate_limited")
                              : WebhookLog::serves(request) ? m_webhooks->answer(request)
                                                            : answerPaystackRequest(request, m_ledger, m_api);
    const qint64 resetSeconds = std::chrono::ceil<std::chrono::seconds>(m_windowEnd - now).count();
    response.headers.insert(
        response.headers.end(),
        {{"x-ratelimit-limit", QByteArray::number(m_rateLimit)},
         {"x-ratelimit-remaining", QByteArray::number(std::max(m_rateLimit - m_usedInWindow, 0))},
         {"x-ratelimit-reset", QByteArray::number(resetSeconds)}});
    return response;
}

} // namespace chargeonce
