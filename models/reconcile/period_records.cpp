#include "models/reconcile/period_records.h"

#include <cstring>

namespace chargeonce {
namespace {

using TextSize = std::uint32_t;

} // namespace

std::string_view PooledText::view() const {
    if (m_sized == nullptr) {
        return {};
    }
    TextSize size = 0;
    std::memcpy(&size, m_sized, sizeof size);
    return {m_sized + sizeof size, size};
}

PooledText TextPool::keep(std::string_view utf8) {
    PooledText kept;
    if (!utf8.empty()) {
        const auto size = static_cast<TextSize>(utf8.size());
        auto* bytes = static_cast<char*>(m_memory.allocate(sizeof size + size, 1));
        std::memcpy(bytes, &size, sizeof size);
        std::memcpy(bytes + sizeof size, utf8.data(), size);
        kept.m_sized = bytes;
    }
    return kept;
}

PooledText TextPool::keep(const QString& text) {
    return text.isEmpty() ? PooledText() : keep(text.toStdString());
}

void TextIndex::add(PooledText text, RecordIndex index) {
    if (!text.isEmpty()) {
        m_indexes.emplace(text.view(), index);
    }
}

std::optional<RecordIndex> TextIndex::find(std::string_view utf8) const {
    const auto found = m_indexes.find(utf8);
    return found == m_indexes.end() ? std::nullopt : std::optional(found->second);
}

RecordIndex ChargeTable::add(const ChargeRecord& record) {
    const auto index = static_cast<RecordIndex>(records.size());
    records.push_back(record);
    m_byId.emplace(record.id, index);
    m_byReference.add(record.reference, index);
    return index;
}

RecordIndex ChargeTable::add(const Charge& charge) {
    if (const auto known = find(charge.id)) {
        return *known;
    }
    const std::int64_t afterFees = charge.amount.minor - charge.feesMinor.value_or(0);
    const RecordIndex index =
        add(ChargeRecord{.id = charge.id,
                         .reference = texts.keep(charge.reference.text()),
                         .status = texts.keep(charge.status),
                         .email = texts.keep(charge.email.text()),
                         .customerName = texts.keep(charge.customerName),
                         .cardSignature = texts.keep(charge.cardSignature),
                         .metadataOrderId = texts.keep(charge.metadataOrderId.text()),
                         .checkoutOrder = texts.keep(charge.checkoutOrder.text()),
                         .amount = charge.amount,
                         .requestedMinor = charge.requestedMinor.value_or(0),
                         .feesMinor = charge.feesMinor.value_or(0),
                         .splitSharesMinor = afterFees - charge.shareMinor.value_or(afterFees),
                         .createdAt = charge.createdAt,
                         .happenedAt = charge.happenedAt(),
                         .hasFees = charge.feesMinor.has_value(),
                         .hasPlan = charge.hasPlan,
                         .hasInvoiceAction = charge.hasInvoiceAction,
                         .isPlanHourly = charge.isPlanHourly,
                         .isOffline = charge.isOffline});
    if (!charge.refunds.empty() || !charge.disputes.empty() || !charge.tiedByHand.isEmpty()) {
        extras[index] = {charge.refunds, charge.disputes, charge.tiedByHand};
    }
    return index;
}

std::optional<RecordIndex> ChargeTable::find(TransactionId id) const {
    const auto found = m_byId.find(id);
    return found == m_byId.end() ? std::nullopt : std::optional(found->second);
}

std::optional<RecordIndex> ChargeTable::find(std::optional<TransactionId> id,
                                             const Reference& reference) const {
    const auto byId = id ? find(*id) : std::nullopt;
    return byId ? byId : m_byReference.find(reference.text());
}

const ChargeExtras* ChargeTable::extrasOf(RecordIndex index) const {
    const auto found = extras.find(index);
    return found == extras.end() ? nullptr : &found->second;
}

void ChargeTable::dropIndexes() {
    m_byId = decltype(m_byId)();
    m_byReference = {};
}

Charge ChargeTable::chargeAt(RecordIndex index) const {
    const ChargeRecord& record = records[index];
    Charge charge{.id = record.id,
                  .reference = record.reference.isEmpty() ? standInReference(record.id)
                                                          : Reference(record.reference.text()),
                  .status = record.status.text(),
                  .amount = record.amount,
                  .requestedMinor = record.requestedMinor,
                  .feesMinor = record.feesMinor,
                  .createdAt = record.createdAt,
                  .paidAt = record.happenedAt,
                  .email = Email(record.email.text()),
                  .cardSignature = record.cardSignature.text(),
                  .metadataOrderId = OrderId(record.metadataOrderId.text()),
                  .hasPlan = record.hasPlan,
                  .hasInvoiceAction = record.hasInvoiceAction,
                  .isPlanHourly = record.isPlanHourly,
                  .isOffline = record.isOffline,
                  .checkoutOrder = OrderId(record.checkoutOrder.text())};
    if (const ChargeExtras* more = extrasOf(index)) {
        charge.refunds = more->refunds;
        charge.disputes = more->disputes;
        charge.tiedByHand = more->tiedByHand;
    }
    return charge;
}

Reference standInReference(TransactionId id) {
    return Reference(fill("transaction %1", id));
}

void OrderTable::add(const OrderRecord& record) {
    m_byId.add(record.id, static_cast<RecordIndex>(records.size()));
    records.push_back(record);
}

void OrderTable::add(const Order& order) {
    if (!m_byId.find(order.id.text())) {
        add(OrderRecord{texts.keep(order.id.text()), texts.keep(order.reference.text()),
                        texts.keep(order.email.text()), texts.keep(order.status),
                        order.total.value_or(Money()), order.paidAt ? order.paidAt : order.createdAt,
                        order.state, false, texts.keep(order.storedPayment.text())});
    }
}

Order OrderTable::orderAt(RecordIndex index) const {
    const OrderRecord& record = records[index];
    return {.id = OrderId(record.id.text()),
            .reference = Reference(record.reference.text()),
            .email = Email(record.email.text()),
            .total = record.total.currency == Currency() ? std::nullopt : std::optional(record.total),
            .status = record.status.text(),
            .state = record.state,
            .paidAt = record.at,
            .storedPayment = Reference(record.storedPayment.text())};
}

} // namespace chargeonce
