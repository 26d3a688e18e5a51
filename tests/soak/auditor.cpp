#include "tests/soak/auditor.h"

#include "tests/soak/site.h"

#include <unordered_set>

namespace soak {
namespace {

constexpr auto lost = "Acknowledged event lost";

/// The first number after the member's name; zero if there is none.
int numberIn(const std::string& json, const char* name) {
    const std::size_t digits = json.find_first_of("0123456789", json.find(name));
    return digits == std::string::npos ? 0 : std::stoi(json.substr(digits));
}

std::string receiptOf(int key, int run) {
    return "key " + std::to_string(key) + ", run " + std::to_string(run);
}

} // namespace

Answer Auditor::onUpstream(const Request& request) {
    const std::scoped_lock lock(m_mutex);
    if (request.path == "/deliver") {
        const int order = numberIn(request.body, R"("order_id")");
        const std::size_t content = std::hash<std::string>()(request.headers.front().second + request.body);
        const auto [first, isFirst] = m_deliveries.emplace(order, content);
        m_repeatedDeliveries += isFirst ? 0 : 1;
        if (first->second != content) {
            m_breaches["Order delivered under two keys or bodies"].insert(order);
        }
        return {200};
    }
    const int number = numberIn(request.body, R"("number")");
    if (request.path == "/orders") {
        if (++m_runs[number] > 1) {
            m_breaches["Key run twice"].insert(number);
        }
        return {201, receiptOf(number, m_runs[number])};
    }
    if (request.body == bodyOf({number, Kind::Notice}, {})) {
        m_forwarded.insert(number);
    } else {
        m_breaches["Unexpected request to " + request.path].insert(number);
    }
    return {200};
}

void Auditor::onAnswer(const Item& item, const Answer& answer) {
    const std::scoped_lock lock(m_mutex);
    const bool isKeyed = item.kind == Kind::KeyedRequest;
    if (answer.status == (isKeyed ? 201 : 200)) {
        m_acknowledged[item.kind].insert(item.number);
        if (isKeyed && answer.body != receiptOf(item.number, 1)) {
            m_breaches["Key answered with other than its first response"].insert(item.number);
        }
    } else if (isKeyed && (answer.status == 409 || answer.status == 504)) {
        m_stuckKeys.insert(item.number);
    } else {
        m_breaches["Good request answered " + std::to_string(answer.status)].insert(item.number);
    }
}

std::int64_t Auditor::backlog() {
    const std::scoped_lock lock(m_mutex);
    return std::ssize(m_acknowledged[Kind::Payment]) + std::ssize(m_acknowledged[Kind::Notice]) -
           std::ssize(m_deliveries) - std::ssize(m_forwarded);
}

Breaches Auditor::judge(const Site& site) {
    const std::scoped_lock lock(m_mutex);
    Breaches breaches = m_breaches;
    std::unordered_set<int> fulfilled;
    for (const std::string& order : site.column("SELECT order_id FROM fulfillments")) {
        if (!fulfilled.insert(std::stoi(order)).second) {
            breaches["Order fulfilled twice"].insert(std::stoi(order));
        }
    }
    for (const auto& [order, content] : m_deliveries) {
        if (!fulfilled.contains(order)) {
            breaches["Order delivered and not fulfilled"].insert(order);
        }
    }
    // A second payment leaves no other trace than its place in the inbox.
    const auto inbox = site.column("SELECT marker_id FROM chargeonce.webhook_events");
    const std::unordered_set<std::string> stored(inbox.begin(), inbox.end());
    for (const Kind kind : {Kind::Payment, Kind::SecondPayment}) {
        for (const int order : m_acknowledged[kind]) {
            if (!fulfilled.contains(order) || !m_deliveries.contains(order) ||
                !stored.contains(std::to_string(transactionIdOf({order, kind})))) {
                breaches[lost].insert(order);
            }
        }
    }
    for (const int notice : m_acknowledged[Kind::Notice]) {
        if (!m_forwarded.contains(notice)) {
            breaches[lost].insert(notice);
        }
    }
    return breaches;
}

std::string Auditor::summary() {
    const std::scoped_lock lock(m_mutex);
    const std::size_t events = m_acknowledged[Kind::Payment].size() +
                               m_acknowledged[Kind::SecondPayment].size() +
                               m_acknowledged[Kind::Notice].size();
    return QString("%1 events acknowledged, %2 orders delivered (%3 repeats under the same key), %4 events "
                   "forwarded, %5 keys run, %6 left pending by a fault.")
        .arg(events)
        .arg(m_deliveries.size())
        .arg(m_repeatedDeliveries)
        .arg(m_forwarded.size())
        .arg(m_runs.size())
        .arg(m_stuckKeys.size())
        .toStdString();
}

} // namespace soak
