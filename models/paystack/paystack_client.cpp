#include "models/paystack/paystack_client.h"

#include "models/core/collections.h"
#include "models/core/failure.h"
#include "models/paystack/answer_reading.h"
#include "models/paystack/list_position.h"
#include "models/paystack/refund_note.h"
#include "models/profile/credentials.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {
namespace {

constexpr int safePageSize = 50;
constexpr int pageShrinkFactor = 5;
constexpr int triesPerRead = 3;
constexpr int refusalsPerRead = 10;
constexpr Duration retryPause = 200ms;
constexpr Duration longestWaitForPerson = 65s;

using Clock = std::chrono::steady_clock;

QString encoded(const QString& text) {
    // A dot is encoded too, so that a reference of ".." stays one step of the path.
    return text.count('.') == text.size() ? QString("%2E").repeated(text.size())
                                          : QString(QUrl::toPercentEncoding(text));
}

/// Paystack may ignore a list's filter.
template <class Return>
std::vector<Return> onlyOf(TransactionId transaction, std::vector<Return> records) {
    std::erase_if(records, [transaction](const Return& record) { return record.transaction != transaction; });
    return records;
}

[[noreturn]] void failOnRateLimit(Duration wait) {
    throw Failure(FailureKind::Unreachable,
                  fill("Paystack's rate limit is used up. Try again in %1.", durationText(wait)));
}

} // namespace

PaystackClient::PaystackClient(PaystackSettings settings, Secret key, std::shared_ptr<Pacer> pacer,
                               Priority priority, const Cancellation& cancellation)
    : m_settings(std::move(settings)), m_key(std::move(key)), m_pacer(std::move(pacer)), m_priority(priority),
      m_cancellation(cancellation), m_http(cancellation), m_mostRows(ListPosition::mostRows) {
    requireKeyOfMode(m_key, m_settings.mode);
}

void PaystackClient::awaitTurn(Endpoint endpoint) {
    for (Duration wait{}; (wait = m_pacer->reserve(endpoint, m_priority, Clock::now())) > 0s;) {
        if (m_priority == Priority::Person && wait > longestWaitForPerson) {
            failOnRateLimit(wait);
        }
        m_cancellation.sleep(std::min<Duration>(wait, 1s));
    }
}

HttpRequest PaystackClient::requestFor(const QString& target) const {
    return {.url = QUrl(m_settings.baseUrl.toString(QUrl::StripTrailingSlash) + target),
            .headers = {"Authorization: Bearer " + m_key.reveal(), "Accept: application/json"}};
}

HttpResponse PaystackClient::get(Endpoint endpoint, const QString& path, const Query& query,
                                 bool mayBeCutShort) {
    QStringList pairs;
    for (const auto& [name, value] : query) {
        if (!value.isEmpty()) {
            pairs.append(name + '=' + encoded(value));
        }
    }
    HttpRequest request = requestFor(path + (pairs.isEmpty() ? "" : '?' + pairs.join('&')));
    request.mayBeCutShort = mayBeCutShort;
    int tries = 0;
    for (int refusals = 0;;) {
        awaitTurn(endpoint);
        const auto sentAt = Clock::now();
        const auto response = attempt([&] { return m_http.send(request); });
        m_cancellation.check();
        if (response) {
            m_pacer->observe(endpoint, rateReportOf(*response), Clock::now());
            if (response->status == 429 && ++refusals < refusalsPerRead) {
                continue;
            }
            if (response->status < 500) {
                return *response;
            }
        }
        if (++tries < triesPerRead && Clock::now() - sentAt < request.deadline / 4) {
            m_cancellation.sleep(retryPause * tries);
        } else if (response) {
            failOn(*response, m_key);
        } else {
            throw Failure(FailureKind::Unreachable,
                          fill("Paystack cannot be reached: %1 Check the network and paystack.base_url.",
                               response.error().message()));
        }
    }
}

HttpResponse PaystackClient::postOnce(const QString& path, const QByteArray& json) {
    HttpRequest request = requestFor(path);
    request.headers.append("Content-Type: application/json");
    request.body = json;
    // A change never waits for the rate limit, since what was read for it would go stale.
    if (const Duration wait = m_pacer->reserve(Endpoint::General, Priority::Person, Clock::now());
        wait > 0s) {
        failOnRateLimit(wait);
    }
    HttpResponse response = m_http.send(request);
    m_pacer->observe(Endpoint::General, rateReportOf(response), Clock::now());
    return response;
}

void PaystackClient::reject(const HttpResponse& response) const {
    failOn(response, m_key);
}

HttpResponse PaystackClient::getPage(const QString& path, const Query& query, ListPosition& position) {
    const auto ask = [&](int rows) {
        position = rows == position.rows ? position : position.withRows(rows);
        Query paged = query;
        append(paged, position.page > 0 ? Query{{"page", toText(position.page)}}
                                        : Query{{"use_cursor", "true"}, {"next", position.cursor}});
        paged.emplace_back("perPage", toText(rows));
        return get(Endpoint::General, path, paged, rows > 1);
    };
    HttpResponse response = ask(std::min(position.rows, m_mostRows));
    if (response.status == 400 && position.rows > safePageSize) {
        // Paystack does not say how large a page may be.
        response = ask(safePageSize);
        m_mostRows = response.status == 200 ? safePageSize : m_mostRows;
    }
    while (response.isCutShort) {
        // Metadata has no limit, so a page can be too long to hold or to arrive in time.
        response = ask(std::max(position.rows / pageShrinkFactor, 1));
    }
    if ((response.status == 403 || response.status == 404) && path.startsWith("/settlement")) {
        throw Failure(FailureKind::Refused, fill("Paystack answered HTTP %1 when asked for settlements. If "
                                                 "the key is restricted, give it read access to them.",
                                                 response.status));
    }
    if (response.status != 200) {
        failOn(response, m_key);
    }
    if (m_priority == Priority::Background) {
        requireRightClock(response);
    }
    return response;
}

template <class Parse, class OnPage>
void PaystackClient::forEachPage(const QString& path, const Query& query, Parse parse, const OnPage& onPage) {
    for (std::optional position = ListPosition{.page = 1}; position;) {
        const auto reply = parse(getPage(path, query, *position).body);
        position = position->next(reply.paging);
        onPage(reply.records);
    }
}

template <class Parse>
auto PaystackClient::listAll(const QString& path, const Query& query, Parse parse) {
    decltype(parse({}).records) records;
    forEachPage(path, query, parse, [&](const auto& page) { append(records, page); });
    return distinct(std::move(records), [](const auto& record) { return record.id; });
}

void PaystackClient::requireOwnMode(const Charge& charge) const {
    if (charge.isLive != (m_settings.mode == Mode::Live)) {
        throw Failure(FailureKind::Invalid,
                      fill("Paystack sent %1 data to a %2 profile. Check the key and paystack.mode.",
                           charge.isLive ? "live" : "test", codeOf(m_settings.mode)));
    }
}

void PaystackClient::testKey() {
    const HttpResponse response = get(Endpoint::General, "/transaction", {{"perPage", "1"}});
    if (response.status != 200) {
        failOn(response, m_key);
    }
    parseChargeList(response.body);
}

std::optional<VerifiedCharge> PaystackClient::getCharge(Endpoint endpoint, const QString& path) {
    const HttpResponse response = get(endpoint, path);
    if (response.status != 200) {
        if (saysNotFound(response)) {
            return std::nullopt;
        }
        failOn(response, m_key);
    }
    const QByteArray json = parseData(response.body);
    VerifiedCharge found{parseCharge(json), json};
    requireOwnMode(found.charge);
    return found;
}

std::optional<VerifiedCharge> PaystackClient::verify(const Reference& reference) {
    if (reference.isEmpty()) {
        return std::nullopt;
    }
    auto found = getCharge(Endpoint::Verify, "/transaction/verify/" + encoded(reference.text()));
    return found && found->charge.reference == reference ? found : std::nullopt;
}

std::optional<VerifiedCharge> PaystackClient::fetch(TransactionId id) {
    return getCharge(Endpoint::General, "/transaction/" + toText(id));
}

std::optional<QString> PaystackClient::customerId(const Email& email) {
    const HttpResponse response = get(Endpoint::General, "/customer/" + encoded(email.text()));
    // A restricted key may not read customers; the caller then falls back on the synced period.
    if (saysNotFound(response) || response.status == 403) {
        return std::nullopt;
    }
    if (response.status != 200) {
        failOn(response, m_key);
    }
    const QString id = memberOf(parseData(response.body), "id");
    return id.isEmpty() ? std::nullopt : std::optional(id);
}

ChargePage PaystackClient::listCharges(const ChargeQuery& query, const QString& cursor) {
    ListPosition position = ListPosition::fromText(cursor);
    const Moment askedAt = currentTime();
    const HttpResponse response = getPage("/transaction",
                                          {{"from", query.created ? isoText(query.created->from) : ""},
                                           {"to", query.created ? isoText(query.created->to) : ""},
                                           {"status", query.status},
                                           {"customer", query.customerId}},
                                          position);
    auto [charges, paging] = parseChargeList(response.body);
    for (const Charge& charge : charges) {
        requireOwnMode(charge);
    }
    const auto next = position.next(paging);
    return {std::move(charges), next ? next->toText() : QString(), serverTimeOf(response, askedAt)};
}

std::vector<Refund> PaystackClient::listRefunds(Moment since) {
    return listAll("/refund", {{"from", isoText(since)}}, parseRefundList);
}

std::vector<Dispute> PaystackClient::listDisputes(Moment since) {
    return listAll("/dispute", {{"from", isoText(since)}}, parseDisputeList);
}

std::vector<Settlement> PaystackClient::listSettlements(Moment since) {
    // A subaccount's payouts go to someone else's bank.
    return listAll("/settlement", {{"from", isoText(since)}, {"subaccount", "none"}}, parseSettlementList);
}

void PaystackClient::readSettledCharges(SettlementId id,
                                        const std::function<void(const std::vector<Charge>&)>& onPage) {
    forEachPage(fill("/settlement/%1/transactions", id), {}, parseChargeList,
                [&](const std::vector<Charge>& charges) {
                    for (const Charge& charge : charges) {
                        requireOwnMode(charge);
                    }
                    onPage(charges);
                });
}

void PaystackClient::addReturns(Charge& charge) {
    const Query query{{"transaction", toText(charge.id)}};
    charge.refunds = onlyOf(charge.id, listAll("/refund", query, parseRefundList));
    charge.disputes = onlyOf(charge.id, listAll("/dispute", query, parseDisputeList));
}

std::optional<CheckoutLink> PaystackClient::initialize(const CheckoutRequest& checkout) {
    QJsonObject fields{{"reference", checkout.reference.text()},
                       {"amount", qint64{checkout.amount.minor}},
                       {"currency", checkout.amount.currency.code()},
                       {"email", checkout.email.text()},
                       {"metadata", QJsonObject{{"order_id", checkout.orderId.text()}}}};
    if (!checkout.callbackUrl.isEmpty()) {
        fields.insert("callback_url", checkout.callbackUrl.toString(QUrl::FullyEncoded));
    }
    HttpRequest request = requestFor("/transaction/initialize");
    request.headers.append("Content-Type: application/json");
    request.body = QJsonDocument(fields).toJson(QJsonDocument::Compact);
    request.deadline = initializeDeadline;
    // This is the shop's checkout: it is counted, so that other work yields to it, and Paystack alone limits
    // it.
    m_pacer->reserve(Endpoint::General, m_priority, Clock::now());
    const HttpResponse response = m_http.send(request);
    m_pacer->observe(Endpoint::General, rateReportOf(response), Clock::now());
    if (response.status / 100 == 4) {
        const auto error = parseError(response.body);
        if (error &&
            (error->code == u"duplicate_reference" || error->message.startsWith("Duplicate Transaction"))) {
            return std::nullopt;
        }
        failOn(response, m_key);
    }
    const auto link = attempt([&] {
        const QByteArray data = parseData(response.body);
        return CheckoutLink{memberOf(data, "authorization_url"), memberOf(data, "access_code")};
    });
    if (response.status != 200 || !link || !link->url.startsWith("http")) {
        throw Failure(FailureKind::OutcomeUnknown,
                      fill("Paystack answered HTTP %1 with no checkout link.", response.status));
    }
    return *link;
}

bool PaystackClient::createRefund(const RefundRequest& refund) {
    // The id goes as text: a JSON number would be rounded past 2^63.
    const QJsonObject fields{{"transaction", toText(refund.transaction)},
                             {"amount", qint64{refund.amount.minor}},
                             {"currency", refund.amount.currency.code()},
                             {"reference", refund.reference},
                             {"merchant_note", refundNote(refund.reference)}};
    const HttpResponse response = postOnce("/refund", QJsonDocument(fields).toJson(QJsonDocument::Compact));
    if (response.status / 100 != 4) {
        const auto id = attempt([&] { return memberOf(parseData(response.body), "id"); });
        if (response.status / 100 != 2 || !id || id->isEmpty()) {
            throw Failure(FailureKind::OutcomeUnknown,
                          fill("Paystack answered HTTP %1 with no refund.", response.status));
        }
        return true;
    }
    const auto error = parseError(response.body);
    if (response.status == 409 || (error && error->code == u"transaction_reversed")) {
        return false;
    }
    if (!error || response.status == 401 || response.status == 429) {
        failOn(response, m_key);
    }
    throw Failure(
        FailureKind::Refused,
        fill("Paystack turned the refund down (%1). %2", wordsOf(*error, m_key),
             response.status == 403 ? "Use a key that may create refunds." : "No money has moved."));
}

std::optional<Refund> PaystackClient::findRefund(TransactionId transaction, const QString& reference) {
    const auto refunds =
        onlyOf(transaction, listAll("/refund", {{"transaction", toText(transaction)}}, parseRefundList));
    const auto found = std::ranges::find(refunds, reference, &Refund::reference);
    return found == refunds.end() ? std::nullopt : std::optional(*found);
}

} // namespace chargeonce
