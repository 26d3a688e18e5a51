#include "models/paystack/webhook_history.h"

#include "models/core/collections.h"
#include "models/core/failure.h"
#include "models/paystack/list_position.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {
namespace {

constexpr auto eventsPath = "/integration/webhooks/events";
constexpr auto largePage = "100";

} // namespace

QString SentWebhook::answerText() const {
    if (httpStatus > 0) {
        return fill("HTTP %1", httpStatus);
    }
    return isFailing() ? "no answer" : "not tried yet";
}

SentWebhook parseSentWebhook(const QByteArray& object) {
    const auto createdAt = parseUtcMoment(memberOf(object, "createdAt").toStdString());
    SentWebhook event{.id = PaystackEventId(memberOf(object, "_id")),
                      .name = memberOf(object, "event_name"),
                      .row = TransactionId{memberOf(object, "category_row_id").toULongLong()},
                      .status = memberOf(object, "status"),
                      .httpStatus = memberOf(object, "response_code").toInt(),
                      .tries = memberOf(object, "trial_count").toInt(),
                      .createdAt = createdAt.value_or(Moment()),
                      .endpoint = memberOf(object, "webhook_url_code"),
                      .url = memberOf(object, "webhook_url"),
                      .payload = memberOf(object, "event_payload"),
                      .reply = memberOf(object, "merchant_response_body")};
    if (event.id.isEmpty() || event.name.isEmpty() || !createdAt) {
        throw Failure(FailureKind::Unreachable, "Paystack's webhook history could not be read: an event has "
                                                "no id, name or date. Try again shortly.");
    }
    return event;
}

std::vector<SentWebhook> parseSentWebhookList(const QByteArray& body) {
    return pluck(parseObjectList(body).records, parseSentWebhook);
}

std::vector<PaystackEventId> parseResendRefusals(const QByteArray& body) {
    const QJsonArray ids = QJsonDocument::fromJson(parseData(body))["failed_ids"].toArray();
    return pluck(ids, [](const QJsonValue& id) { return PaystackEventId(id.toString()); });
}

void WebhookHistory::requireSuccess(const HttpResponse& response) const {
    if ((response.status == 403 || response.status == 404) && parseError(response.body)) {
        throw Failure(FailureKind::Refused,
                      fill("Paystack does not offer its webhook history to this account or key (HTTP %1).",
                           response.status));
    }
    if (response.status / 100 != 2) {
        m_client.reject(response);
    }
}

HistoryExtract WebhookHistory::list(const HistoryQuery& query, std::size_t limit) {
    HistoryExtract extract;
    QString pageSize = largePage;
    std::optional position = ListPosition();
    const auto readPage = [&] {
        return m_client.read(eventsPath, {{"event_type", query.name},
                                          {"status", query.status},
                                          {"from", query.created ? isoText(query.created->from) : ""},
                                          {"to", query.created ? isoText(query.created->to) : ""},
                                          {"limit", pageSize},
                                          {"next", position->cursor}});
    };
    do {
        HttpResponse response = readPage();
        if (response.status == 400 && !std::exchange(pageSize, {}).isEmpty()) {
            response = readPage(); // Paystack does not say how large a page may be.
        }
        requireSuccess(response);
        const auto page = parseObjectList(response.body);
        append(extract.events, pluck(page.records, parseSentWebhook));
        position = position->next({.nextCursor = page.paging.nextCursor, .hasCursor = page.paging.hasCursor});
        extract.isComplete = !position;
    } while (position && extract.events.size() < limit);
    // What a person chose must hold even if Paystack ignores a filter.
    std::erase_if(extract.events, [&](const SentWebhook& event) {
        return (!query.name.isEmpty() && event.name != query.name) ||
               (query.created && !query.created->contains(event.createdAt));
    });
    std::ranges::stable_sort(extract.events, std::greater(), &SentWebhook::createdAt);
    return extract;
}

std::optional<SentWebhook> WebhookHistory::readOne(const QString& path, const PaystackClient::Query& query) {
    const HttpResponse response = m_client.read(eventsPath + path, query);
    if (response.status == 404 && parseError(response.body)) {
        return std::nullopt;
    }
    requireSuccess(response);
    return parseSentWebhook(parseData(response.body));
}

std::optional<SentWebhook> WebhookHistory::fetch(const PaystackEventId& id) {
    return readOne('/' + QUrl::toPercentEncoding(id.text(), {}, "."), {});
}

std::optional<SentWebhook> WebhookHistory::paymentOf(TransactionId transaction) {
    // Lookup matches a row id of any category, so it may give another kind of event.
    const auto event = readOne("/lookup", {{"reference", toText(transaction)}});
    return event && event->isPayment() && event->row == transaction ? event : std::nullopt;
}

std::vector<PaystackEventId> WebhookHistory::resend(const std::vector<PaystackEventId>& ids) {
    const QJsonObject fields{{"ids", QJsonArray::fromStringList(toTexts(ids))}};
    const HttpResponse response = m_client.postOnce(eventsPath + QString("/resend"),
                                                    QJsonDocument(fields).toJson(QJsonDocument::Compact));
    if (response.status / 100 == 4) {
        requireSuccess(response);
    }
    const auto refusals = attempt([&] { return parseResendRefusals(response.body); });
    if (response.status / 100 != 2 || !refusals) {
        throw Failure(
            FailureKind::OutcomeUnknown,
            fill("Paystack answered the resend with HTTP %1, which does not say whether it took it.",
                 response.status));
    }
    return *refusals;
}

} // namespace chargeonce
