#include "models/findings/account_check.h"

#include "models/core/collections.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr int sampleSize = 20;
/// Fewer references than this prove nothing either way.
constexpr int smallestSample = 5;

} // namespace

void requireRightAccount(Session& session) {
    PaystackClient& paystack = session.paystack();
    auto sample =
        distinct(pluck(session.shop().recentOrders(sampleSize, OrderState::Fulfilled), &Order::reference));
    std::erase_if(sample,
                  [&](const Reference& each) { return session.matcher().belongsToAnotherShop(each); });
    if (std::ssize(sample) < smallestSample) {
        return;
    }
    // Asking first about those that we have seen there settles it in the fewest requests.
    const auto copied = pluck(session.charges().byReference(sample), &Charge::reference);
    std::ranges::stable_partition(sample,
                                  [&](const Reference& reference) { return contains(copied, reference); });
    int known = 0;
    for (const Reference& reference : sample) {
        known += paystack.verify(reference) ? 1 : 0;
        if (known > std::ssize(sample) / 15) {
            return;
        }
    }
    throw Failure(
        FailureKind::Invalid,
        fill("Wrong account or mode: Paystack knows %1 of the shop's last %2. Check that the key is this "
             "shop's, that the shop is in %3 mode, and that orders.reference names the right column.",
             known, counted(std::ssize(sample), "fulfilled reference"),
             codeOf(session.profile().paystack.mode)));
}

} // namespace chargeonce
