#pragma once

#include "models/domain/evidence.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <memory_resource>
#include <set>

// A `Charge` and an `Order` take over a kilobyte together. A review holds a million of each, so it keeps them
// in these tables, and makes the real records for a few at a time.
namespace chargeonce {

using RecordIndex = std::uint32_t;

/// UTF-8 text in a `TextPool`, which must outlive it.
class PooledText {
public:
    std::string_view view() const;
    QString text() const { return m_sized == nullptr ? QString() : toText(view()); }
    bool isEmpty() const { return m_sized == nullptr; }

private:
    friend class TextPool;
    const char* m_sized = nullptr; ///< The length, then the bytes.
};

class TextPool {
public:
    PooledText keep(std::string_view utf8);
    PooledText keep(const QString& text);

private:
    std::pmr::monotonic_buffer_resource m_memory;
};

/// Finds a record by a text that its table keeps.
class TextIndex {
public:
    void add(PooledText text, RecordIndex index);
    std::optional<RecordIndex> find(std::string_view utf8) const;
    std::optional<RecordIndex> find(const QString& text) const { return find(text.toStdString()); }

private:
    boost::unordered_flat_map<std::string_view, RecordIndex, std::hash<std::string_view>> m_indexes;
};

struct ChargeRecord {
    TransactionId id{};
    PooledText reference;
    PooledText status;
    PooledText email;
    PooledText customerName;
    PooledText cardSignature;
    PooledText metadataOrderId;
    PooledText checkoutOrder;
    Money amount;
    std::int64_t requestedMinor = 0;
    std::int64_t feesMinor = 0;
    std::int64_t splitSharesMinor = 0; ///< What a split payment gave to others.
    Moment createdAt;
    Moment happenedAt;
    bool hasFees = false;
    bool hasPlan = false;
    bool hasInvoiceAction = false;
    bool isPlanHourly = false;
    bool isOffline = false;
    bool hasId = true;
    bool isStored = true; ///< It is in our copy of Paystack.
    bool isInFile = false;
    bool isReversedByFile = false; ///< Only the file says so, and a file does not say by how much.
};

/// What only a few charges have.
struct ChargeExtras {
    std::vector<Refund> refunds;
    std::vector<Dispute> disputes;
    OrderId tiedByHand;
    QString disagreement; ///< How the file differs from Paystack.
};

class ChargeTable {
public:
    std::deque<ChargeRecord> records;
    boost::unordered_flat_map<RecordIndex, ChargeExtras> extras;
    TextPool texts;

    RecordIndex add(const ChargeRecord& record);
    /// Adds a charge unless the table has it, and gives its place.
    RecordIndex add(const Charge& charge);
    std::optional<RecordIndex> find(TransactionId id) const;
    std::optional<RecordIndex> findReference(std::string_view reference) const {
        return m_byReference.find(reference);
    }
    /// By the id, or else by the reference.
    std::optional<RecordIndex> find(std::optional<TransactionId> id, const Reference& reference) const;
    const ChargeExtras* extrasOf(RecordIndex index) const;
    /// Frees what `find` needs.
    void dropIndexes();

    /// Has all that the rules decide by, though not all that their advice mentions.
    Charge chargeAt(RecordIndex index) const;

private:
    boost::unordered_flat_map<TransactionId, RecordIndex> m_byId;
    TextIndex m_byReference;
};

/// The rules tell charges apart by reference, so one that has none gets this in its place.
Reference standInReference(TransactionId id);

struct OrderRecord {
    PooledText id;
    PooledText reference;
    PooledText email;
    PooledText status;
    Money total;              ///< Has no currency if it cannot be read.
    std::optional<Moment> at; ///< When it was paid, or else made.
    OrderState state = OrderState::Unknown;
    bool isOld = false;       ///< It was placed before the part of Paystack's list that the review reads.
    PooledText storedPayment; ///< Empty where it is the reference.
};

class OrderTable {
public:
    std::deque<OrderRecord> records;
    TextPool texts;

    void add(const OrderRecord& record);
    /// Unless the table has it.
    void add(const Order& order);
    const TextIndex& byId() const { return m_byId; }
    void dropIndexes() { m_byId = {}; }

    Order orderAt(RecordIndex index) const;

private:
    TextIndex m_byId;
};

/// A period's charges and orders, with everything else that could change what the rules say of them.
struct PeriodRecords {
    ChargeTable charges;
    OrderTable orders;
    std::set<QString> sharedIdentifiers;
};

/// A charge and an order that `tie` may put together.
struct Link {
    RecordIndex charge = 0;
    RecordIndex order = 0;
};

} // namespace chargeonce
