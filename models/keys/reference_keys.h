#pragma once

#include "models/core/page.h"
#include "models/domain/charge.h"
#include "models/domain/order.h"
#include "models/keys/key_record.h"

namespace chargeonce {

class Session;

/// A Paystack reference seen as an idempotency key: Paystack takes each one only once.
struct ReferenceKey {
    Order order;                  ///< Its `reference` is the key.
    std::optional<Charge> charge; ///< From our copy; empty if that does not hold it.
    std::optional<Marker> marker;
    KeyState state = KeyState::Pending; ///< Never `Expired`.
    QString explanation;                ///< Why it is in that state, in a sentence.

    friend bool operator==(const ReferenceKey&, const ReferenceKey&) = default;
};

struct ReferenceKeyFilter {
    std::optional<KeyState> state;
    QString search; ///< An order id, or the start of a reference or an e-mail address.
};

ReferenceKey judgeReference(Order order, std::optional<Charge> charge, std::optional<Marker> marker);

/// Newest order first. With a state filter a page may come short, even empty, and still have a next one.
Page<ReferenceKey> listReferenceKeys(Session& session, const ReferenceKeyFilter& filter,
                                     const PageRequest& request);

} // namespace chargeonce
