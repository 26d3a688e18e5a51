#pragma once

#include "models/shop/mirror.h"

namespace chargeonce {

/// Some orders and charges, by name.
struct Subjects {
    std::vector<OrderId> orders;
    std::vector<Reference> references;
    std::vector<TransactionId> transactions;
};

/// What the rules must look at again. It lives in the mirror, so a change and the note of it commit together.
class RecheckQueue {
public:
    explicit RecheckQueue(Mirror& mirror) : m_connection(mirror.connection()) {}

    void add(const Subjects& subjects, Moment dueAt = {});

    struct Batch {
        Subjects subjects;
        Value::Integers entries; ///< Empty when nothing is due.
    };
    Batch due(Moment now, int limit);
    void remove(const Batch& batch);

    /// Orders whose reference waits for verify. Replaces what was known of
    /// `judged`.
    void setUnconfirmed(const std::vector<OrderId>& judged, const std::vector<Order>& unconfirmed);
    std::vector<Reference> unconfirmed(int limit);
    std::int64_t unconfirmedCount();

private:
    Connection& m_connection;
};

} // namespace chargeonce
