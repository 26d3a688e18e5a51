#include "models/workspace/charge_rows.h"

namespace chargeonce {
namespace {

template <class Id>
Id readId(const Row& row, int column) {
    return Id{static_cast<std::uint64_t>(row.integer(column))};
}

template <class Id>
Value idValue(Id id) {
    return static_cast<std::uint64_t>(id);
}

} // namespace

const char* const chargeColumns =
    "id, reference, status, amount, currency, requested, fees, created_at, paid_at, email, customer_name, "
    "channel, card_brand, last4, card_signature, gateway_response, metadata_order_id, has_plan, is_live, "
    "took_money, has_invoice_action, is_plan_hourly, is_offline, merchant_share";
const char* const refundColumns =
    "id, charge_id, dispute_id, amount, status, reference, created_at, is_final";
const char* const disputeColumns = "id, charge_id, amount, status, resolution, created_at, due_at, is_final";

Values toRow(const Charge& charge) {
    return {charge.id,
            charge.reference,
            charge.status,
            charge.amount.minor,
            charge.amount.currency.code(),
            charge.requestedMinor,
            charge.feesMinor,
            charge.createdAt,
            charge.paidAt,
            charge.email,
            charge.customerName,
            charge.channel,
            charge.cardBrand,
            charge.last4,
            charge.cardSignature,
            charge.gatewayResponse,
            charge.metadataOrderId,
            charge.hasPlan,
            charge.isLive,
            charge.tookMoney(),
            charge.hasInvoiceAction,
            charge.isPlanHourly,
            charge.isOffline,
            charge.shareMinor};
}

Values toRow(const Refund& refund) {
    return {idValue(refund.id),
            refund.transaction,
            refund.dispute ? idValue(*refund.dispute) : std::nullopt,
            refund.amountMinor,
            refund.status,
            refund.reference,
            refund.createdAt,
            refund.hasFailed() || refund.isProcessed()};
}

Values toRow(const Dispute& dispute) {
    return {idValue(dispute.id), dispute.transaction, dispute.amountMinor, dispute.status,
            dispute.resolution,  dispute.createdAt,   dispute.dueAt,       !dispute.isOpen()};
}

Charge readChargeRow(const Row& row) {
    return {.id = readId<TransactionId>(row, 0),
            .reference = Reference(row.text(1)),
            .status = row.text(2),
            .amount = {row.integer(3), Currency::parse(row.view(4)).value_or(Currency())},
            .requestedMinor = row.optionalInteger(5),
            .feesMinor = row.optionalInteger(6),
            .createdAt = row.moment(7),
            .paidAt = row.optionalMoment(8),
            .email = Email(row.text(9)),
            .customerName = row.text(10),
            .channel = row.text(11),
            .cardBrand = row.text(12),
            .last4 = row.text(13),
            .cardSignature = row.text(14),
            .gatewayResponse = row.text(15),
            .metadataOrderId = OrderId(row.text(16)),
            .hasPlan = row.integer(17) != 0,
            .isLive = row.integer(18) != 0,
            .hasInvoiceAction = row.integer(20) != 0,
            .isPlanHourly = row.integer(21) != 0,
            .isOffline = row.integer(22) != 0,
            .shareMinor = row.optionalInteger(23)};
}

Refund readRefundRow(const Row& row) {
    return {.id = readId<RefundId>(row, 0),
            .transaction = readId<TransactionId>(row, 1),
            .dispute = row.isNull(2) ? std::nullopt : std::optional(readId<DisputeId>(row, 2)),
            .amountMinor = row.integer(3),
            .status = row.text(4),
            .reference = row.text(5),
            .createdAt = row.moment(6)};
}

Dispute readDisputeRow(const Row& row) {
    return {.id = readId<DisputeId>(row, 0),
            .transaction = readId<TransactionId>(row, 1),
            .amountMinor = row.optionalInteger(2),
            .status = row.text(3),
            .resolution = row.text(4),
            .createdAt = row.moment(5),
            .dueAt = row.optionalMoment(6)};
}

} // namespace chargeonce
