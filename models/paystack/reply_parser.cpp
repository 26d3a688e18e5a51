#include "models/paystack/reply_parser.h"

#include "models/core/failure.h"
#include "models/paystack/refund_note.h"

#include <simdjson.h>

#include <charconv>
#include <map>

namespace chargeonce {
namespace {

// On Demand parsing skips what we do not ask for, so that an odd value in a merchant's metadata cannot
// make a whole page unreadable.
namespace json = simdjson::ondemand;
using json::json_type;

[[noreturn]] void failToRead(const QString& problem) {
    throw Failure(
        FailureKind::Unreachable,
        fill("Paystack's answer could not be read: %1. Check paystack.base_url, then try again.", problem));
}

template <class Read>
auto readDocument(std::string_view text, const Read& read) {
    const simdjson::padded_string padded(text);
    json::parser parser;
    try {
        json::document document = parser.iterate(padded);
        return read(document.get_value().value());
    } catch (const simdjson::simdjson_error&) {
        failToRead("it is not the JSON expected");
    }
}

std::string_view viewOf(const QByteArray& bytes) {
    return {bytes.begin(), bytes.end()};
}

/// Calls `visit(name, value)` for each member, if `value` is an object at all.
template <class Visit>
void forEachMember(json::value value, const Visit& visit) {
    if (value.type() == json_type::object) {
        for (json::field member : value.get_object()) {
            const std::string_view name = member.unescaped_key();
            visit(name, member.value());
        }
    }
}

/// Paystack sends the same field as a string in one place and a number in another.
std::string_view scalar(json::value value) {
    std::string_view text;
    if (value.type() == json_type::number) {
        text = value.raw_json_token();
        return text.substr(0, text.find_first_of(" \t\r\n"));
    }
    return value.type() == json_type::string && value.get_string().get(text) == simdjson::SUCCESS ? text : "";
}

/// `forEachMember` for an object that may have come as JSON inside a string. Other text has no members.
template <class Visit>
void forEachEmbeddedMember(json::value value, const Visit& visit) {
    if (value.type() != json_type::string) {
        forEachMember(value, visit);
    } else if (const std::string_view nested = scalar(value); nested.find('{') != std::string_view::npos) {
        std::ignore = attempt(
            [&] { readDocument(nested, [&](json::value inner) { forEachEmbeddedMember(inner, visit); }); });
    }
}

QString text(json::value value) {
    return toText(scalar(value)).remove(QChar::Null);
}

std::optional<std::int64_t> wholeNumber(json::value value) {
    const auto number = parseMinorUnits(scalar(value), AmountUnit::Minor);
    return number >= 0 ? number : std::nullopt;
}

/// Reads an id, or the `id` of an object that stands in its place.
template <class Id>
std::optional<Id> idOf(json::value value) {
    std::string_view digits;
    if (value.type() == json_type::object) {
        forEachMember(value,
                      [&](auto name, auto member) { digits = name == "id" ? scalar(member) : digits; });
    } else {
        digits = scalar(value);
    }
    std::uint64_t id = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), id);
    return error == std::errc() && end == digits.end() ? std::optional(Id{id}) : std::nullopt;
}

/// Keeps the first of a field's spellings that has a value.
void readMoment(json::value value, std::optional<Moment>& moment) {
    moment = moment ? moment : parseUtcMoment(scalar(value));
}

template <class T>
T required(const std::optional<T>& value, const char* problem) {
    if (!value) {
        failToRead(problem);
    }
    return *value;
}

bool namesOrderId(std::string_view name) {
    return name == "order_id" || name == "orderId";
}

QString orderIdInCustomField(json::value field) {
    bool isOrderId = false;
    QString id;
    forEachMember(field, [&](auto name, auto member) {
        isOrderId = isOrderId || (name == "variable_name" && namesOrderId(scalar(member)));
        id = name == "value" ? text(member) : id;
    });
    return isOrderId ? id : QString();
}

void readMetadata(json::value metadata, Charge& charge) {
    QString direct;
    QString custom;
    forEachEmbeddedMember(metadata, [&](auto name, json::value member) {
        if (namesOrderId(name) && direct.isEmpty()) {
            direct = text(member);
        } else if (name == "invoice_action") {
            charge.hasInvoiceAction = !scalar(member).empty();
        } else if (name == "custom_fields" && member.type() == json_type::array) {
            for (const json::value field : member.get_array()) {
                custom = custom.isEmpty() ? orderIdInCustomField(field) : custom;
            }
        }
    });
    charge.metadataOrderId = OrderId((direct.isEmpty() ? custom : direct).trimmed());
}

void readCustomer(json::value customer, Charge& charge) {
    QString first;
    QString last;
    forEachMember(customer, [&](auto name, auto member) {
        if (name == "email") {
            charge.email = normalEmail(text(member));
        } else if (name == "first_name") {
            first = text(member);
        } else if (name == "last_name") {
            last = text(member);
        }
    });
    charge.customerName = (first + ' ' + last).simplified();
}

void readAuthorization(json::value authorization, Charge& charge) {
    forEachMember(authorization, [&](auto name, auto member) {
        if (name == "last4") {
            charge.last4 = text(member);
        } else if (name == "brand") {
            charge.cardBrand = text(member).trimmed();
        } else if (name == "signature") {
            charge.cardSignature = text(member);
        }
    });
}

/// A plan comes as its code or as an object, and verify gives both.
void readPlan(json::value plan, Charge& charge) {
    const std::string_view code = scalar(plan);
    charge.hasPlan = charge.hasPlan || (!code.empty() && code != "0");
    forEachMember(plan, [&](auto name, auto member) {
        charge.hasPlan = charge.hasPlan || member.type() != json_type::null;
        charge.isPlanHourly = charge.isPlanHourly || (name == "interval" && scalar(member) == "hourly");
    });
}

void readShares(json::value shares, Charge& charge) {
    forEachEmbeddedMember(shares, [&](auto name, auto member) {
        if (name == "integration" && !charge.shareMinor) {
            charge.shareMinor = parseMinorUnits(scalar(member), AmountUnit::Minor);
        }
    });
}

void readSplit(json::value split, Charge& charge) {
    forEachEmbeddedMember(split, [&](auto name, auto member) {
        if (name == "shares") {
            readShares(member, charge);
        }
    });
}

void readSource(json::value source, Charge& charge) {
    forEachMember(source, [&](auto name, auto member) {
        charge.isOffline = charge.isOffline || (name == "type" && scalar(member) == "offline");
    });
}

Charge readCharge(json::value object) {
    Charge charge;
    std::optional<TransactionId> id;
    std::optional<std::int64_t> amount;
    std::optional<Moment> createdAt;
    forEachMember(object, [&](std::string_view name, json::value member) {
        if (name == "id") {
            id = idOf<TransactionId>(member);
        } else if (name == "reference") {
            charge.reference = Reference(text(member));
        } else if (name == "status") {
            charge.status = text(member);
        } else if (name == "domain") {
            charge.isLive = scalar(member) == "live";
        } else if (name == "amount") {
            amount = wholeNumber(member);
        } else if (name == "currency") {
            charge.amount.currency = Currency::parse(scalar(member)).value_or(Currency());
        } else if (name == "requested_amount") {
            charge.requestedMinor = wholeNumber(member);
        } else if (name == "fees") {
            charge.feesMinor = wholeNumber(member);
        } else if (name == "created_at" || name == "createdAt") {
            readMoment(member, createdAt);
        } else if (name == "paid_at" || name == "paidAt") {
            readMoment(member, charge.paidAt);
        } else if (name == "channel") {
            charge.channel = text(member);
        } else if (name == "gateway_response") {
            charge.gatewayResponse = text(member);
        } else if (name == "metadata") {
            readMetadata(member, charge);
        } else if (name == "plan" || name == "plan_object") {
            readPlan(member, charge);
        } else if (name == "split") {
            readSplit(member, charge);
        } else if (name == "fees_split") {
            readShares(member, charge);
        } else if (name == "source") {
            readSource(member, charge);
        } else if (name == "customer") {
            readCustomer(member, charge);
        } else if (name == "authorization") {
            readAuthorization(member, charge);
        }
    });
    charge.id = required(id, "a transaction has no id");
    charge.amount.minor = required(amount, "a transaction has no whole amount");
    charge.createdAt = required(createdAt ? createdAt : charge.paidAt, "a transaction has no date");
    if (charge.reference.isEmpty() || charge.status.isEmpty()) {
        failToRead("a transaction has no reference or no status");
    }
    return charge;
}

Refund readRefund(json::value object) {
    Refund refund;
    QString noted;
    std::optional<RefundId> id;
    std::optional<TransactionId> transaction;
    std::optional<std::int64_t> amount;
    std::optional<Moment> createdAt;
    forEachMember(object, [&](std::string_view name, json::value member) {
        if (name == "id") {
            id = idOf<RefundId>(member);
        } else if (name == "transaction") {
            transaction = idOf<TransactionId>(member);
        } else if (name == "dispute") {
            refund.dispute = idOf<DisputeId>(member);
        } else if (name == "amount") {
            amount = wholeNumber(member);
        } else if (name == "status") {
            refund.status = text(member);
        } else if (name == "reference") {
            refund.reference = text(member);
        } else if (name == "merchant_note") {
            noted = referenceInRefundNote(text(member));
        } else if (name == "created_at" || name == "createdAt") {
            readMoment(member, createdAt);
        }
    });
    refund.reference = noted.isEmpty() ? refund.reference : noted;
    refund.id = required(id, "a refund has no id");
    refund.transaction = required(transaction, "a refund names no transaction");
    refund.amountMinor = required(amount, "a refund has no whole amount");
    refund.createdAt = required(createdAt, "a refund has no date");
    return refund;
}

Dispute readDispute(json::value object) {
    Dispute dispute;
    std::optional<DisputeId> id;
    std::optional<TransactionId> transaction;
    std::optional<Moment> createdAt;
    forEachMember(object, [&](std::string_view name, json::value member) {
        if (name == "id") {
            id = idOf<DisputeId>(member);
        } else if (name == "transaction") {
            transaction = idOf<TransactionId>(member);
        } else if (name == "refund_amount") {
            const auto amount = wholeNumber(member);
            dispute.amountMinor = amount > 0 ? amount : std::nullopt;
        } else if (name == "status") {
            dispute.status = text(member);
        } else if (name == "resolution") {
            dispute.resolution = text(member);
        } else if (name == "created_at" || name == "createdAt") {
            readMoment(member, createdAt);
        } else if (name == "due_at" || name == "dueAt") {
            readMoment(member, dispute.dueAt);
        }
    });
    dispute.id = required(id, "a dispute has no id");
    dispute.transaction = required(transaction, "a dispute names no transaction");
    dispute.createdAt = required(createdAt, "a dispute has no date");
    return dispute;
}

Settlement readSettlement(json::value object) {
    Settlement settlement;
    std::optional<SettlementId> id;
    std::optional<Currency> currency;
    std::optional<Moment> settledAt;
    std::optional<Moment> createdAt;
    std::map<std::string_view, std::optional<std::int64_t>> amounts;
    forEachMember(object, [&](std::string_view name, json::value member) {
        if (name == "id") {
            id = idOf<SettlementId>(member);
        } else if (name == "status") {
            settlement.status = text(member);
        } else if (name == "domain") {
            settlement.isLive = scalar(member) == "live";
        } else if (name == "currency") {
            currency = Currency::parse(scalar(member));
        } else if (name == "settlement_date") {
            readMoment(member, settledAt);
        } else if (name == "created_at" || name == "createdAt") {
            readMoment(member, createdAt);
        } else {
            amounts[name] = parseMinorUnits(scalar(member), AmountUnit::Minor);
        }
    });
    settlement.hasTotals = amounts["total_processed"] && amounts["total_fees"] && amounts["total_amount"];
    if (!settlement.hasTotals) {
        amounts.clear();
    }
    const auto money = [&](std::optional<std::int64_t> minor) {
        return Money{minor.value_or(0), required(currency, "a settlement has no currency")};
    };
    settlement.id = required(id, "a settlement has no id");
    settlement.settledAt = required(settledAt ? settledAt : createdAt, "a settlement has no date");
    settlement.processed = money(amounts["total_processed"]);
    settlement.fees = money(amounts["total_fees"]);
    const Money beforeDeductions = money(amounts["total_amount"]);
    settlement.paidOut = money(amounts["effective_amount"].value_or(beforeDeductions.minor));
    // Paystack's samples only ever show null here, so neither its sign nor its shape is relied on.
    settlement.deductions = amounts["deductions"] ? money(std::abs(*amounts["deductions"]))
                                                  : beforeDeductions - settlement.paidOut;
    return settlement;
}

Paging readPaging(json::value meta) {
    Paging paging;
    forEachMember(meta, [&](auto name, auto member) {
        if (name == "next") {
            const QString cursor = text(member);
            paging.hasCursor = true;
            paging.nextCursor = cursor == u"null" ? QString() : cursor;
        } else if (name == "page") {
            paging.page = wholeNumber(member);
        } else if (name == "pageCount") {
            paging.pageCount = wholeNumber(member);
        }
    });
    return paging;
}

/// An HTTP 200 can carry `"status": false`, and its `data` then says nothing.
void requireSuccess(json::value status) {
    if (status.type() == json_type::boolean ? !status.get_bool().value() : scalar(status) != "true") {
        throw Failure(
            FailureKind::Unreachable,
            "Paystack reported a failure instead of the data that was asked for. Try again shortly.");
    }
}

template <class Record>
ListReply<Record> parseList(const QByteArray& body, Record (*read)(json::value)) {
    return readDocument(viewOf(body), [read](json::value root) {
        ListReply<Record> reply;
        bool hasData = false;
        forEachMember(root, [&](auto name, json::value member) {
            if (name == "status") {
                requireSuccess(member);
            } else if (name == "data") {
                hasData = true;
                for (const json::value record : member.get_array()) {
                    reply.records.push_back(read(record));
                }
            } else if (name == "meta") {
                reply.paging = readPaging(member);
            }
        });
        if (!hasData) {
            failToRead("it holds no list");
        }
        return reply;
    });
}

} // namespace

ListReply<Charge> parseChargeList(const QByteArray& body) {
    return parseList(body, readCharge);
}

ListReply<Refund> parseRefundList(const QByteArray& body) {
    return parseList(body, readRefund);
}

ListReply<Dispute> parseDisputeList(const QByteArray& body) {
    return parseList(body, readDispute);
}

ListReply<QByteArray> parseObjectList(const QByteArray& body) {
    return parseList<QByteArray>(body, [](json::value record) {
        return QByteArrayView(record.get_object().value().raw_json().value()).toByteArray();
    });
}

ListReply<Settlement> parseSettlementList(const QByteArray& body) {
    return parseList(body, readSettlement);
}

QByteArray parseData(const QByteArray& body) {
    return readDocument(viewOf(body), [](json::value root) {
        std::optional<std::string_view> data;
        forEachMember(root, [&](auto name, json::value member) {
            if (name == "status") {
                requireSuccess(member);
            } else if (name == "data") {
                data = member.get_object().value().raw_json().value();
            }
        });
        return QByteArrayView(required(data, "it holds no data")).toByteArray();
    });
}

Charge parseCharge(const QByteArray& object) {
    return readDocument(viewOf(object), readCharge);
}

QByteArray memberOf(const QByteArray& object, std::string_view name) {
    return readDocument(viewOf(object), [name](json::value root) {
        std::string_view found;
        forEachMember(root, [&](auto memberName, json::value member) {
            if (memberName == name) {
                found = member.type() == json_type::object ? member.get_object().value().raw_json().value()
                                                           : scalar(member);
            }
        });
        return QByteArrayView(found).toByteArray();
    });
}

std::optional<ErrorReply> parseError(const QByteArray& body) {
    const auto error = attempt([&] { return ErrorReply{memberOf(body, "code"), memberOf(body, "message")}; });
    return error && !error->message.isEmpty() ? std::optional(*error) : std::nullopt;
}

} // namespace chargeonce
