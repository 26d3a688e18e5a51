#pragma once

#include "models/domain/charge.h"
#include "models/storage/value.h"

namespace chargeonce {

/// How Paystack's records are laid out in the workspace. Each `toRow` matches its columns, and each reader
/// takes a row that starts with them.
extern const char* const chargeColumns;
extern const char* const refundColumns;
extern const char* const disputeColumns;
constexpr int chargeColumnCount = 24;

Values toRow(const Charge& charge);
Values toRow(const Refund& refund);
Values toRow(const Dispute& dispute);

Charge readChargeRow(const Row& row);
Refund readRefundRow(const Row& row);
Dispute readDisputeRow(const Row& row);

} // namespace chargeonce
