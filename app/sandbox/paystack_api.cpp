#include "app/sandbox/paystack_api.h"

#include "app/sandbox/paystack_json.h"
#include "app/sandbox/refund_api.h"
#include "models/core/failure.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace chargeonce {
namespace {

namespace json = paystack_json;

constexpr int defaultPageSize = 50;

ServerResponse jsonResponse(int status, const json::Members& members) {
    return {status, {{"Content-Type", "application/json; charset=utf-8"}}, json::object(members)};
}

ServerResponse success(const QString& message, const QByteArray& data, const json::Members& meta = {}) {
    json::Members members{{"status", "true"}, {"message", json::string(message)}, {"data", data}};
    if (!meta.empty()) {
        members.emplace_back("meta", json::object(meta));
    }
    return jsonResponse(200, members);
}

/// The parameters that every list takes. Throws a failure for a date that cannot be read.
class ListQuery {
public:
    ListQuery(const QByteArray& query, int pageCap)
        : m_parameters(queryParameters(query)), m_from(date("from").value_or(Moment::min())),
          m_to(date("to").value_or(Moment::max())) {
        const int asked = value("perPage").toInt();
        m_perPage = std::min(asked > 0 ? asked : defaultPageSize, pageCap);
    }

    QString value(const QString& name) const {
        const auto found = m_parameters.find(name);
        return found == m_parameters.end() ? QString() : found->second;
    }
    bool allows(const QString& name, const QString& actual) const {
        const QString wanted = value(name);
        return wanted.isEmpty() || wanted == actual;
    }
    Moment from() const { return m_from; }
    Moment to() const { return m_to; }
    qsizetype perPage() const { return m_perPage; }

    template <class Item, class Write>
    ServerResponse numberedPage(const QString& message, const std::vector<Item>& items, Write write) const {
        const qsizetype page = std::max(value("page").toInt(), 1);
        const qsizetype skipped = (page - 1) * m_perPage;
        const qsizetype total = std::ssize(items);
        QByteArrayList rows;
        for (qsizetype index = skipped; index < std::min(total, skipped + m_perPage); ++index) {
            rows.append(write(items[index]));
        }
        return success(message, json::array(rows),
                       {{"total", QByteArray::number(total)},
                        {"skipped", QByteArray::number(skipped)},
                        {"perPage", QByteArray::number(m_perPage)},
                        {"page", QByteArray::number(page)},
                        {"pageCount", QByteArray::number((total + m_perPage - 1) / m_perPage)}});
    }

private:
    std::optional<Moment> date(const QString& name) const {
        const auto moment = parseUtcMoment(value(name).toStdString());
        if (!moment && !value(name).isEmpty()) {
            throw Failure(FailureKind::Invalid, fill("'%1' must be a valid date", name));
        }
        return moment;
    }

    std::map<QString, QString> m_parameters;
    Moment m_from;
    Moment m_to;
    qsizetype m_perPage = defaultPageSize;
};

QByteArray cursorOf(const Charge& charge) {
    return fill("%1:%2", charge.createdAt.time_since_epoch().count(), charge.id).toLatin1().toBase64();
}

ChargeLedger::Position positionOf(const QString& cursor) {
    const QByteArrayList parts = QByteArray::fromBase64(cursor.toLatin1()).split(':');
    if (parts.size() != 2) {
        throw Failure(FailureKind::Invalid, "Invalid cursor");
    }
    return {Moment(Duration(parts[0].toLongLong())), TransactionId{parts[1].toULongLong()}};
}

ServerResponse listTransactions(const ListQuery& query, const ChargeLedger& ledger) {
    const bool usesCursor = query.value("use_cursor") == u"true";
    ChargeLedger::Position start{query.to(), TransactionId{std::numeric_limits<std::uint64_t>::max()}};
    if (usesCursor && !query.value("next").isEmpty()) {
        start = std::min(start, positionOf(query.value("next")));
    }

    const auto customer = ledger.customerWithId(query.value("customer").toLatin1());

    const auto ofCustomer = customer ? ledger.chargesOf(*customer) : ChargeLedger::Charges();
    const auto& charges = query.value("customer").isEmpty() ? ledger.charges() : ofCustomer;

    std::vector<const Charge*> found;
    for (auto entry = charges.lower_bound(start); entry != charges.end(); ++entry) {
        const Charge& charge = entry->second;
        if (charge.createdAt < query.from() || (usesCursor && std::ssize(found) > query.perPage())) {
            break;
        }
        if (query.allows("status", charge.status)) {
            found.push_back(&charge);
        }
    }
    if (!usesCursor) {
        return query.numberedPage("Transactions retrieved", found,
                                  [](const Charge* charge) { return json::transaction(*charge); });
    }
    QByteArray next = "null";
    if (std::ssize(found) > query.perPage()) {
        next = json::string(cursorOf(*found.back()));
        found.pop_back();
    }
    QByteArrayList rows;
    for (const Charge* charge : found) {
        rows.append(json::transaction(*charge));
    }
    return success("Transactions retrieved", json::array(rows),
                   {{"next", next}, {"previous", "null"}, {"perPage", QByteArray::number(query.perPage())}});
}

template <class Return, class Write>
ServerResponse listReturns(const ListQuery& query, const ChargeLedger& ledger, const QString& message,
                           std::vector<Return> Charge::* member, const Write& write) {
    std::vector<Return> found;
    for (const Charge* charge : ledger.withReturns()) {
        std::ranges::copy_if(charge->*member, std::back_inserter(found), [&](const Return& item) {
            if constexpr (std::is_same_v<Return, Refund>) {
                if (!query.allows("reference", item.reference)) {
                    return false;
                }
            }
            return query.from() <= item.createdAt && item.createdAt <= query.to() &&
                   query.allows("status", item.status) && query.allows("transaction", toText(charge->id));
        });
    }
    std::ranges::stable_sort(found, std::greater(), &Return::createdAt);
    return query.numberedPage(
        message, found, [&](const Return& item) { return write(item, *ledger.find(item.transaction)); });
}

ServerResponse listSettlements(const ListQuery& query, const PayoutBook& payouts) {
    return query.numberedPage("Settlements retrieved", payouts.between(query.from(), query.to()),
                              json::settlement);
}

ServerResponse listSettledCharges(const ListQuery& query, ChargeLedger& ledger, const QByteArray& id) {
    const auto* charges = ledger.payouts().chargesIn(SettlementId{id.toULongLong()});
    return charges ? query.numberedPage(
                         "Transactions retrieved", *charges,
                         [&](TransactionId charge) { return json::transaction(*ledger.find(charge)); })
                   : paystackError(404, "Settlement not found", "not_found");
}

ServerResponse showTransaction(const Charge* charge, const QString& message, int statusIfUnknown) {
    return charge
               ? success(message, json::transaction(*charge, json::Shown::Alone))
               : paystackError(statusIfUnknown, "Transaction reference not found.", "transaction_not_found");
}

ServerResponse showCustomer(const Email& email, const ChargeLedger& ledger) {
    return ledger.customerWithId(json::customerId(email))
               ? success("Customer retrieved", json::customer(email, {}))
               : paystackError(404, "Customer not found", "customer_not_found");
}

ServerResponse initialize(const QByteArray& body, ChargeLedger& ledger, bool isLive) {
    const QJsonObject fields = QJsonDocument::fromJson(body).object();
    const auto textOf = [](const QJsonValue& value) { return value.toVariant().toString(); };
    const auto amount = parseMinorUnits(textOf(fields["amount"]).toStdString(), AmountUnit::Minor);
    const auto currency = Currency::parse(fields["currency"].toString("NGN").toStdString());
    const Email email = normalEmail(fields["email"].toString());
    if (email.isEmpty()) {
        return paystackError(400, "Email Address is required", "missing_params");
    }
    if (!amount || *amount <= 0 || !currency) {
        return paystackError(400, "Invalid Amount Sent", "invalid_amount");
    }
    const QString accessCode = QUuid::createUuid().toString(QUuid::Id128).left(15);
    const Reference reference(fields["reference"].toString(accessCode));
    if (ledger.find(reference)) {
        return paystackError(400, "Duplicate Transaction Reference", "duplicate_reference");
    }
    ledger.put({.reference = reference,
                .status = "abandoned",
                .amount = {*amount, *currency},
                .requestedMinor = amount,
                .createdAt = currentTime(),
                .email = email,
                .channel = "card",
                .gatewayResponse = "The transaction was not completed",
                .metadataOrderId = OrderId(textOf(fields["metadata"]["order_id"])),
                .isLive = isLive});
    return success(
        "Authorization URL created",
        json::object({{"authorization_url", json::string(ledger.addCheckoutLink(accessCode, reference))},
                      {"access_code", json::string(accessCode)},
                      {"reference", json::string(reference.text())}}));
}

ServerResponse route(const ServerRequest& request, ChargeLedger& ledger, const ApiSettings& settings) {
    const qsizetype lastSlash = request.path.lastIndexOf('/');
    const QByteArray whole = request.method + ' ' + request.path;
    const QByteArray parent = request.method + ' ' + request.path.left(lastSlash);
    const QString name = QString::fromUtf8(QByteArray::fromPercentEncoding(request.path.mid(lastSlash + 1)));
    const ListQuery query(request.query, settings.pageCap);

    if (whole == "GET /transaction") {
        return listTransactions(query, ledger);
    }
    if (whole == "GET /refund") {
        return listReturns(query, ledger, "Refunds retrieved", &Charge::refunds,
                           [&](const Refund& refund, const Charge& charge) {
                               return json::refund(refund, charge, ledger.merchantNoteOf(refund.id));
                           });
    }
    if (whole == "POST /refund") {
        const auto queued = queueRefund(request.body, ledger, settings.ignoresRefundReferences);
        return queued ? success("Refund has been queued for processing", *queued) : queued.error();
    }
    if (whole == "GET /dispute") {
        return listReturns(query, ledger, "Disputes retrieved", &Charge::disputes, json::dispute);
    }
    if (whole == "GET /settlement") {
        return listSettlements(query, ledger.payouts());
    }
    if (parent.startsWith("GET /settlement/") && name == u"transactions") {
        return listSettledCharges(query, ledger, parent.split('/').last());
    }
    if (whole == "POST /transaction/initialize") {
        return initialize(request.body, ledger, settings.isLive);
    }
    if (whole == "GET /integration/payment_session_timeout") {
        return success(
            "Payment session timeout retrieved",
            json::object({{"payment_session_timeout", toText(settings.linkLifetime.count()).toLatin1()}}));
    }
    if (parent == "GET /transaction/verify") {
        return showTransaction(ledger.find(Reference(name)), "Verification successful", 400);
    }
    if (parent == "GET /transaction") {
        return showTransaction(ledger.find(TransactionId{name.toULongLong()}), "Transaction retrieved", 404);
    }
    if (parent == "GET /customer") {
        return showCustomer(normalEmail(name), ledger);
    }
    return paystackError(404, "This endpoint is not simulated", "not_found");
}

} // namespace

std::map<QString, QString> queryParameters(const QByteArray& query) {
    std::map<QString, QString> parameters;
    const auto decoded = [](QByteArray part) {
        return QString::fromUtf8(QByteArray::fromPercentEncoding(part.replace('+', ' ')));
    };
    for (const QByteArray& pair : query.split('&')) {
        if (const qsizetype equals = pair.indexOf('='); equals > 0) {
            parameters[decoded(pair.left(equals))] = decoded(pair.mid(equals + 1));
        }
    }
    return parameters;
}

ServerResponse paystackError(int status, const QString& message, const QString& code) {
    return jsonResponse(status, {{"status", "false"},
                                 {"message", json::string(message)},
                                 {"type", json::string("validation_error")},
                                 {"code", json::string(code)}});
}

ServerResponse answerPaystackRequest(const ServerRequest& request, ChargeLedger& ledger,
                                     const ApiSettings& settings) {
    const auto response = attempt([&] { return route(request, ledger, settings); });
    return response ? *response : paystackError(400, response.error().message(), "invalid_params");
}

} // namespace chargeonce
