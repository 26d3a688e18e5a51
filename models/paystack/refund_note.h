#pragma once

#include <QString>

// Paystack may ignore a refund's `reference`, so ours also goes in its `merchant_note`.
namespace chargeonce {

constexpr QLatin1String refundNoteLead("ChargeOnce refund ");

inline QString refundNote(const QString& reference) {
    return refundNoteLead + reference;
}

/// Empty if the note is not ours.
inline QString referenceInRefundNote(const QString& note) {
    return note.startsWith(refundNoteLead) ? note.mid(refundNoteLead.size()).section(' ', 0, 0) : QString();
}

} // namespace chargeonce
