#pragma once

#include "models/domain/charge.h"
#include "models/paystack/settlement.h"

namespace chargeonce {

/// What `meta` says about the pages that follow.
struct Paging {
    QString nextCursor;
    bool hasCursor = false; ///< It has a `next`, which is null on the last page.
    std::optional<std::int64_t> page;
    std::optional<std::int64_t> pageCount;
};

template <class Record>
struct ListReply {
    std::vector<Record> records;
    Paging paging;
};

struct ErrorReply {
    QString code;
    QString message;
};

/// These read Paystack's bodies, and throw an `Unreachable` failure on one that reports a failure or lacks
/// what they need.
ListReply<Charge> parseChargeList(const QByteArray& body);
ListReply<Refund> parseRefundList(const QByteArray& body);
ListReply<Dispute> parseDisputeList(const QByteArray& body);
ListReply<Settlement> parseSettlementList(const QByteArray& body);
/// Each record as its own bytes.
ListReply<QByteArray> parseObjectList(const QByteArray& body);
/// The bytes of an answer's `data` object.
QByteArray parseData(const QByteArray& body);
Charge parseCharge(const QByteArray& object);

/// The named member of a JSON object: a string's text, a number as written, or an object's own bytes.
/// Empty if it is anything else, or absent.
QByteArray memberOf(const QByteArray& object, std::string_view name);

/// Empty if the body is not one of Paystack's errors, as with an HTML page.
std::optional<ErrorReply> parseError(const QByteArray& body);

} // namespace chargeonce
