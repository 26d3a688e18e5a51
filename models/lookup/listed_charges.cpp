#include "models/lookup/listed_charges.h"

#include "models/core/collections.h"
#include "models/domain/payer.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"

namespace chargeonce {

bool copyMatching(Session& session, PaystackClient& client, const ChargeQuery& query,
                  const std::function<bool(const Charge&)>& isWanted) {
    ChargePage page;
    std::int64_t count = 0;
    do {
        const Moment askedAt = currentTime();
        page = client.listCharges(query, page.nextCursor);
        count += std::ssize(page.charges);
        Sync(session, client).saveWithReturns(filtered(page.charges, std::cref(isWanted)), askedAt);
    } while (!page.nextCursor.isEmpty() && count <= mostChargesOfOnePayer);
    return page.nextCursor.isEmpty();
}

bool copyAddressHistory(Session& session, const Email& address) {
    const auto customer = session.paystack().customerId(address);
    return customer && copyMatching(session, session.paystack(), {.customerId = *customer},
                                    [&](const Charge& charge) { return charge.email == address; });
}

void copyEarlierAttempts(Session& session, PaystackClient& client, const Order& order) {
    const auto namesOrder = [&](const Charge& charge) {
        return contains(session.matcher().namedOrders(charge), order.id);
    };
    const auto customer =
        session.matcher().identifiesCustomer(order.email) ? client.customerId(order.email) : std::nullopt;
    if (customer && copyMatching(session, client, {.customerId = *customer}, namesOrder)) {
        return;
    }
    // Failing that, checkout is nearly always first opened as the order is placed. Lists run newest first, so
    // the first hour is asked for by itself.
    const Moment placedAt = order.createdAt.value_or(currentTime());
    for (const Period period :
         {Period{placedAt - 10min, placedAt + 1h}, Period{placedAt + 1h, placedAt + 72h}}) {
        copyMatching(session, client, {.created = period}, namesOrder);
    }
}

} // namespace chargeonce
