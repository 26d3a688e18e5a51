#include "app/sandbox/webhook_log.h"

#include "app/sandbox/paystack_api.h"
#include "app/sandbox/paystack_json.h"
#include "models/core/failure.h"
#include "models/paystack/reply_parser.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace chargeonce {
namespace {

namespace json = paystack_json;

constexpr QByteArrayView eventsPath = "/integration/webhooks/events";
constexpr int defaultPageSize = 50;
constexpr int largestPage = 100;

void noteTry(SentWebhook& event, int httpStatus, const QByteArray& reply) {
    ++event.tries;
    event.httpStatus = httpStatus;
    event.reply = reply;
    event.status = httpStatus / 100 == 2 ? "Delivered" : "Failed";
}

json::Members summaryOf(const SentWebhook& event) {
    return {{"_id", json::string(event.id.text())},
            {"category", json::string(event.isPayment() ? "transactions" : event.name.section('.', 0, 0))},
            {"event_name", json::string(event.name)},
            {"webhook_url_code", event.endpoint.isEmpty() ? "null" : json::string(event.endpoint)},
            {"category_row_id", toText(event.row).toLatin1()},
            {"status", json::string(event.status)},
            {"response_code", event.httpStatus > 0 ? QByteArray::number(event.httpStatus) : "null"},
            {"trial_count", QByteArray::number(event.tries)},
            {"createdAt", json::string(isoText(event.createdAt))}};
}

ServerResponse reply(int status, const QString& message, json::Members members) {
    members.insert(members.begin(), {{"status", "true"}, {"message", json::string(message)}});
    return {status, {{"Content-Type", "application/json; charset=utf-8"}}, json::object(members)};
}

} // namespace

void WebhookLog::setUrl(const QUrl& url, const QString& endpoint) {
    const std::scoped_lock lock(m_mutex);
    m_urls[endpoint] = url;
}

void WebhookLog::setSigningSecret(const Secret& secret, Signatures sent) {
    const std::scoped_lock lock(m_mutex);
    m_signingSecret = secret;
    m_signatures = sent;
}

void WebhookLog::setAccess(Access access) {
    const std::scoped_lock lock(m_mutex);
    m_access = access;
}

PaystackEventId WebhookLog::record(const QByteArray& payload, Moment at, int httpStatus,
                                   const QByteArray& reply, const QString& endpoint) {
    SentWebhook event{.name = memberOf(payload, "event"),
                      .row = TransactionId{memberOf(memberOf(payload, "data"), "id").toULongLong()},
                      .createdAt = std::chrono::floor<std::chrono::milliseconds>(at),
                      .endpoint = endpoint,
                      .payload = payload};
    noteTry(event, httpStatus, reply);
    const std::scoped_lock lock(m_mutex);
    event.id = PaystackEventId(QString::number(m_events.size(), 16).rightJustified(24, '0'));
    return m_events.emplace_back(std::move(event)).id;
}

bool WebhookLog::serves(const ServerRequest& request) {
    return request.path.startsWith(eventsPath);
}

ServerResponse WebhookLog::answer(const ServerRequest& request) {
    const std::scoped_lock lock(m_mutex);
    const QString rest = request.path.mid(eventsPath.size() + 1);
    const bool isPost = request.method == "POST";
    if (m_access == Access::None || (isPost && m_access == Access::NoResend)) {
        return paystackError(403, "You do not have access to this feature", "access_denied");
    }
    if (isPost) {
        return rest == u"resend" ? resend(request.body)
                                 : paystackError(404, "This endpoint is not simulated", "not_found");
    }
    auto parameters = queryParameters(request.query);
    if (rest.isEmpty()) {
        return list(parameters);
    }
    const auto event = rest == u"lookup"
                           ? std::ranges::find(m_events, TransactionId{parameters["reference"].toULongLong()},
                                               &SentWebhook::row)
                           : std::ranges::find(m_events, PaystackEventId(rest), &SentWebhook::id);
    if (event == m_events.end()) {
        return paystackError(404, "Webhook event not found", "not_found");
    }
    json::Members members = summaryOf(*event);
    members.insert(members.end(), {{"webhook_url", json::string(m_urls[event->endpoint].toString())},
                                   {"event_payload", event->payload},
                                   {"merchant_response_body", json::string(event->reply)}});
    return reply(200, "Webhook Retrieved", {{"data", json::object(members)}});
}

ServerResponse WebhookLog::list(const std::map<QString, QString>& parameters) const {
    const auto value = [&](const QString& name) {
        return parameters.contains(name) ? parameters.at(name) : QString();
    };
    const Moment from = parseUtcMoment(value("from").toStdString()).value_or(Moment::min());
    const Moment to = parseUtcMoment(value("to").toStdString()).value_or(Moment::max());
    const QString name = value("event_type");
    const QString status = value("status");
    const QString next = value("next");
    const auto placeOf = [](const SentWebhook* event) { return std::pair(event->createdAt, event); };
    const std::size_t cursor = next.isEmpty() ? m_events.size() : next.toULongLong(nullptr, 16);

    std::vector<const SentWebhook*> found;
    for (const SentWebhook& event : m_events) {
        if (from <= event.createdAt && event.createdAt <= to && (name.isEmpty() || event.name == name) &&
            (status.isEmpty() || event.status == status) &&
            (cursor >= m_events.size() || placeOf(&event) <= placeOf(&m_events[cursor]))) {
            found.push_back(&event);
        }
    }
    const int asked = value("limit").toInt();
    const std::size_t limit = asked > 0 ? std::min(asked, largestPage) : defaultPageSize;
    std::vector<const SentWebhook*> page(std::min(limit + 1, found.size()));
    std::ranges::partial_sort_copy(found, page, std::greater(), placeOf, placeOf);
    QByteArrayList rows;
    for (const SentWebhook* event : page) {
        rows.append(json::object(summaryOf(*event)));
    }
    const json::Members meta{{"next", page.size() > limit ? json::string(page.back()->id.text()) : "null"},
                             {"previous", "null"},
                             {"perPage", QByteArray::number(limit)}};
    return reply(
        200, "Webhooks listed",
        {{"data", json::array(rows.mid(0, static_cast<qsizetype>(limit)))}, {"meta", json::object(meta)}});
}

ServerResponse WebhookLog::resend(const QByteArray& body) {
    const QJsonArray ids = QJsonDocument::fromJson(body)["ids"].toArray();
    if (ids.isEmpty() || std::cmp_greater(ids.size(), maxEventsPerResend)) {
        return paystackError(400, "ids must be a non-empty array of at most 100", "invalid_params");
    }
    QByteArrayList failed;
    for (const QJsonValue id : ids) {
        bool isNumber = false;
        const std::size_t position = id.toString().toULongLong(&isNumber, 16);
        if (isNumber && position < m_events.size() && !m_urls[m_events[position].endpoint].isEmpty()) {
            m_queue.push_back(position);
        } else {
            failed.append(json::string(id.toString()));
        }
    }
    if (!m_courier.joinable()) {
        m_courier = std::jthread([this](const std::stop_token& stop) { deliver(stop); });
    }
    m_hasWork.notify_one();
    return reply(202, "Resend accepted",
                 {{"data", json::object({{"count", QByteArray::number(ids.size() - failed.size())},
                                         {"failed", QByteArray::number(failed.size())},
                                         {"failed_ids", json::array(failed)}})}});
}

HttpRequest WebhookLog::requestFor(const SentWebhook& event) {
    HttpRequest request{m_urls[event.endpoint], {"Content-Type: application/json"}, event.payload};
    if (m_signatures != Signatures::TimedOnly) {
        request.headers.append(signatureHeader + (": " + webhookSignature(m_key, event.payload)));
    }
    if (m_signatures != Signatures::OlderOnly && !m_signingSecret.isEmpty()) {
        request.headers.append(timedSignatureHeader +
                               (": " + timedWebhookSignature(m_signingSecret, event.payload, currentTime())));
    }
    return request;
}

void WebhookLog::deliver(const std::stop_token& stop) {
    Cancellation cancellation;
    cancellation.follow(stop);
    HttpClient client(cancellation);
    std::unique_lock lock(m_mutex);
    while (m_hasWork.wait(lock, stop, [this] { return !m_queue.empty(); }) && !stop.stop_requested()) {
        const std::size_t position = m_queue.front();
        m_queue.pop_front();
        const HttpRequest request = requestFor(m_events[position]);
        lock.unlock();
        const HttpResponse response = attempt([&] { return client.send(request); }).value_or(HttpResponse());
        lock.lock();
        noteTry(m_events[position], response.status, response.body);
    }
}

} // namespace chargeonce
