#include "app/sandbox/refund_api.h"

#include "app/sandbox/paystack_api.h"
#include "app/sandbox/paystack_json.h"
#include "models/core/collections.h"
#include "models/paystack/reply_parser.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

bool isTaken(const QString& reference, const ChargeLedger& ledger) {
    return std::ranges::any_of(ledger.withReturns(), [&](const Charge* charge) {
        return contains(charge->refunds, reference, &Refund::reference);
    });
}

QString statusAfterRefunds(const Charge& charge) {
    if (charge.returned().minor == 0) {
        return "success";
    }
    // Even a partial refund ends in "reversed".
    return std::ranges::any_of(charge.refunds, &Refund::isUnfinished) ? "reversal-pending" : "reversed";
}

} // namespace

tl::expected<QByteArray, ServerResponse> queueRefund(const QByteArray& body, ChargeLedger& ledger,
                                                     bool ignoresReference) {
    const auto refuse = [](int status, const char* message, const char* code) {
        return tl::unexpected(paystackError(status, message, code));
    };
    const QString name = memberOf(body, "transaction");
    const Charge* found = ledger.find(TransactionId{name.toULongLong()});
    found = found != nullptr ? found : ledger.find(Reference(name));
    if (found == nullptr || !found->tookMoney()) {
        return refuse(400, "Transaction not found", "transaction_not_found");
    }
    const QString reference = ignoresReference ? QByteArray() : memberOf(body, "reference");
    if (!reference.isEmpty()) {
        if (!QRegularExpression("\\A[A-Za-z0-9_-]{8,64}\\z").match(reference).hasMatch()) {
            return refuse(400, "Invalid refund reference", "invalid_params");
        }
        if (isTaken(reference, ledger)) {
            return refuse(409, "A refund with this reference exists", "refund_reference_exists");
        }
    }
    const QByteArray asked = memberOf(body, "amount");
    const std::int64_t amount = asked.isEmpty() ? found->amount.minor : asked.toLongLong();
    if (found->held().minor == 0) {
        return refuse(400, "Transaction has been fully reversed", "transaction_reversed");
    }
    if (amount <= 0 || amount > found->held().minor) {
        return refuse(400, "Refund amount cannot be more than the unrefunded amount", "invalid_amount");
    }
    Charge charge = *found;
    charge.status = "reversal-pending";
    charge.refunds.push_back(
        {.amountMinor = amount, .status = "pending", .reference = reference, .createdAt = currentTime()});
    const Charge& stored = ledger.put(std::move(charge));
    const QString note = memberOf(body, "merchant_note");
    ledger.setMerchantNote(stored.refunds.back().id, note);
    // Here, unlike in a list, the transaction is an object.
    const QByteArray member = R"("transaction":)";
    return paystack_json::refund(stored.refunds.back(), stored, note)
        .replace(member + toText(stored.id).toLatin1(), member + paystack_json::transaction(stored));
}

void moveRefundsOn(ChargeLedger& ledger, const QString& status, Moment madeBy) {
    for (const Charge* stored : ledger.withReturns()) {
        Charge charge = *stored;
        for (Refund& refund : charge.refunds) {
            if (refund.createdAt <= madeBy &&
                (refund.status == u"pending" || refund.status == u"processing")) {
                refund.status = status;
            }
        }
        if (charge != *stored) {
            charge.status = statusAfterRefunds(charge);
            ledger.put(std::move(charge));
        }
    }
}

} // namespace chargeonce
