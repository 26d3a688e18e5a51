#include "models/checkout/checkout.h"

#include "models/cases/case_loader.h"
#include "models/checkout/verified_fulfillment.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/webhooks/routing.h"

#include <algorithm>
#include <utility>

namespace chargeonce {
namespace {

/// An attempt that has had no reply stored for this long belongs to a process that died.
constexpr Duration longestOpening = initializeDeadline + 5s;
constexpr Duration longestWait = 10s;
constexpr Duration waitStep = 50ms;
/// Guards against a Paystack that calls every reference a duplicate.
constexpr int mostRounds = 3;

using Attempts = std::vector<CheckoutAttempt>;

auto refusal(int status, const QString& title, const QString& detail) {
    return tl::unexpected(problemResponse(status, title, detail));
}

auto alreadyPaid() {
    return refusal(409, "Already paid", "This order has been paid. There is nothing more to pay.");
}

auto tryAgain(const QString& title, const QString& detail) {
    auto response = refusal(409, title, detail);
    response.value().headers.emplace_back("Retry-After", "2");
    return response;
}

std::optional<CheckoutAnswer> refusalOf(const Order& order, const Cover& cover) {
    if (order.state == OrderState::Fulfilled && cover.state != CoverState::Short) {
        return alreadyPaid();
    }
    if (order.state != OrderState::Open) {
        return refusal(409, "Order is not open", "This order can no longer be paid.");
    }
    if (!order.total || order.total->minor <= 0) {
        return refusal(422, "Order has no amount", "The order has no amount that can be charged.");
    }
    return std::nullopt;
}

/// For an order that some money is held toward. A link for its total would take too much.
CheckoutAnswer refusalOver(const Sale& sale, const Cover& cover) {
    const bool isSure = std::ranges::none_of(cover.kept, [&](const Charge* kept) {
        return sale.isWeak(*kept) || kept->isBeingRefunded || kept->hasUnlistedReversal();
    });
    if (isSure && cover.isCovered()) {
        return alreadyPaid();
    }
    // Where orders share a payment, nothing says how much of it is this order's.
    const bool isShared = sale.notCancelled().size() > 1;
    if (isSure && !isShared && cover.state == CoverState::Short && cover.held.minor > 0) {
        return refusal(
            409, "Partly paid",
            fill("%1 has been paid toward this order, and %2 is still due. Contact the shop to pay "
                 "the rest.",
                 cover.held, cover.shortfall));
    }
    return refusal(409, "Payment needs checking",
                   "There is a payment that may be for this order. Contact the shop before you pay again.");
}

/// An attempt that got no link cannot be paid, unless its reference was someone else's already. So each is
/// looked at only while it is the latest, and the first always, since a shop's own code may use its
/// reference.
std::vector<Reference> referencesToVerify(const Case& known, const Sale& sale, const Attempts& attempts) {
    // Such as the order's own, or that of a tie by hand which was made from an export.
    auto references = filtered(known.sought.references,
                               [&](const Reference& each) { return known.charge(each) == nullptr; });
    append(references, pluck(sale.orders, &Order::reference));
    for (const CheckoutAttempt& each : attempts) {
        if (!each.isLost || &each == &attempts.front() || &each == &attempts.back()) {
            references.push_back(each.reference);
        }
    }
    for (const Charge* charge : sale.charges) {
        if (charge->tookMoney() || charge->isInFlight()) {
            references.push_back(charge->reference);
        }
    }
    return distinct(std::move(references));
}

/// One run's way to the order's checkout link.
class Checkout {
public:
    Checkout(const JobSources& sources, OrderId id) : m_sources(sources), m_id(std::move(id)) {}

    CheckoutAnswer open() {
        const Moment deadline = m_startedAt + longestWait;
        for (int rounds = 0; rounds < mostRounds && currentTime() < deadline;) {
            const Attempts attempts = withStore([&](CheckoutStore store) { return store.attemptsAt(m_id); });
            if (!attempts.empty() && attempts.back().isOpening()) {
                awaitOther(attempts.back());
            } else if (auto answer = round(attempts)) {
                return *answer;
            } else {
                ++rounds;
            }
        }
        return tryAgain("Checkout is being opened",
                        "The payment page is being prepared. Try again in a moment.");
    }

private:
    template <class Work>
    std::invoke_result_t<Work, CheckoutStore> withStore(const Work& work) {
        return m_sources.withDatabases(
            [&](Session& session) { return work(CheckoutStore(session.workspace())); });
    }

    void awaitOther(const CheckoutAttempt& other) {
        m_awaited = other.reference;
        if (currentTime() - other.startedAt > longestOpening) {
            withStore([&](CheckoutStore store) { return store.markLost(other); });
        } else {
            m_sources.own.cancellation().sleep(waitStep);
        }
    }

    /// What Paystack has said in this run takes the place of our copy.
    Case load() {
        return m_sources.withDatabases([&](Session& session) {
            return loadCase(
                session, OrdersFrom::Shop,
                {.subjects = {.orders = {m_id}}, .charges = pluck(m_verified, &VerifiedCharge::charge)},
                Reach::Tied);
        });
    }

    /// Empty if things changed meanwhile, and must be read again.
    std::optional<CheckoutAnswer> round(const Attempts& attempts) {
        const Case known = load();
        const auto order = std::ranges::find(known.evidence.orders, m_id, &Order::id);
        if (order == known.evidence.orders.end()) {
            return refusal(404, "No such order", "The shop has no such order.");
        }
        const Sale knownSale = saleIn(known);
        if (auto refused = refusalOf(*order, coverOf(knownSale))) {
            return refused;
        }
        const Attempts fitting = filtered(attempts, [&](const CheckoutAttempt& each) {
            return !each.isLost && each.amount == order->total;
        });
        const Reference latest = fitting.empty() ? Reference() : fitting.back().reference;
        for (const Reference& reference : referencesToVerify(known, knownSale, attempts)) {
            verify(reference, latest);
        }

        // Paystack may have been slow, so the order is read again as well.
        const Case current = load();
        if (!contains(current.evidence.orders, *order)) {
            return std::nullopt;
        }
        const Sale sale = saleIn(current);
        if (const Cover cover = coverOf(sale); !cover.kept.empty()) {
            if (triesInVainToFulfill(cover)) {
                // The money may have gone back while this waited for the order's lock.
                m_asked.clear();
                m_verified.clear();
                return std::nullopt;
            }
            return refusalOver(sale, cover);
        }
        if (std::ranges::any_of(sale.charges, [&](const Charge* charge) {
                return charge->isInFlight() && charge->reference != latest;
            })) {
            return tryAgain("Payment under way",
                            "An earlier payment for this order is still under way. Wait for its result.");
        }
        if (!fitting.empty() && canServe(fitting.back(), current.charge(latest))) {
            return fitting.back();
        }
        return initialize(*order, attempts.empty() ? 1 : attempts.back().number + 1);
    }

    Sale saleIn(const Case& loaded) const {
        const Sale* sale = loaded.ties.saleOf(m_id);
        return sale != nullptr
                   ? *sale
                   : Sale{.orders = {&*std::ranges::find(loaded.evidence.orders, m_id, &Order::id)}};
    }

    void verify(const Reference& reference, const Reference& latestLink) {
        const bool isTooNew = reference == latestLink && reference == m_awaited;
        if (reference.isEmpty() || isTooNew || contains(m_asked, reference)) {
            return;
        }
        auto verified = attempt([&] { return m_sources.own.paystack().verify(reference); });
        if (!verified) {
            // One link takes one payment, so it is safe to hand out even while Paystack cannot be asked.
            if (reference == latestLink) {
                return;
            }
            throw Failure(verified.error());
        }
        m_asked.push_back(reference);
        if (*verified && (*verified)->charge.tookMoney()) {
            m_sources.own.paystack().addReturns((*verified)->charge);
        }
        if (*verified) {
            m_verified.push_back(std::move(**verified));
        }
    }

    /// A link gives way to a new one only when Paystack has just said that nobody is paying at it.
    bool canServe(const CheckoutAttempt& link, const Charge* charge) {
        if (charge != nullptr && charge->tookMoney()) {
            return false;
        }
        if (!contains(m_asked, link.reference) || (charge != nullptr && charge->isInFlight())) {
            return true;
        }
        const bool hasFailed = charge != nullptr && charge->status == u"failed";
        return !hasFailed &&
               currentTime() - link.startedAt < m_sources.linkLifetime.get(m_sources.own.paystack());
    }

    /// Its webhook may have been lost. A run tries once.
    bool triesInVainToFulfill(const Cover& cover) {
        const auto payment = std::ranges::find_if(m_verified, [&](const VerifiedCharge& each) {
            return contains(cover.kept, each.charge.id, &Charge::id);
        });
        if (!cover.isCovered() || !gatewayFulfills(m_sources.own.profile()) || payment == m_verified.end() ||
            std::exchange(m_hasTriedToFulfill, true)) {
            return false;
        }
        const auto paid =
            filtered(pluck(m_verified, &VerifiedCharge::charge), std::mem_fn(&Charge::tookMoney));
        const auto outcome =
            attempt([&] { return fulfillVerified(m_sources, *payment, paid, m_startedAt, {m_id}); });
        if (!outcome) {
            qWarning("checkout: %s", qUtf8Printable(outcome.error().message()));
        }
        return outcome && !isDone(*outcome);
    }

    std::optional<CheckoutAnswer> initialize(const Order& order, std::int64_t number) {
        if (order.email.isEmpty()) {
            return refusal(422, "Order has no e-mail address",
                           "The order needs an e-mail address before it can be paid.");
        }
        PaystackClient& paystack = m_sources.own.paystack();
        CheckoutAttempt ours{
            .orderId = m_id,
            .number = number,
            .reference = Reference(number == 1 ? fill("order_%1", m_id) : fill("order_%1_%2", m_id, number)),
            .amount = *order.total,
            .email = order.email,
            .startedAt = currentTime()};
        if (!withStore([&](CheckoutStore store) { return store.claim(ours); })) {
            m_awaited = ours.reference;
            return std::nullopt;
        }
        const auto link = attempt([&] {
            return paystack.initialize({ours.reference, ours.amount, order.email, m_id,
                                        m_sources.own.profile().checkout.callbackUrl});
        });
        if (link && *link) {
            ours.link = **link;
            const bool isStored = withStore([&](CheckoutStore store) { return store.complete(ours); });
            return isStored ? std::optional<CheckoutAnswer>(ours) : std::nullopt;
        }
        const bool mayBeTaken = link || link.error().kind() == FailureKind::OutcomeUnknown;
        withStore(
            [&](CheckoutStore store) { return mayBeTaken ? store.markLost(ours) : store.withdraw(ours); });
        if (!link) {
            throw Failure(link.error());
        }
        return std::nullopt;
    }

    const JobSources& m_sources;
    OrderId m_id;
    Moment m_startedAt = currentTime();
    bool m_hasTriedToFulfill = false;
    Reference m_awaited;            ///< Opened while this run waited, so too new to have been paid.
    std::vector<Reference> m_asked; ///< Those that Paystack has answered about, whether or not it knew them.
    std::vector<VerifiedCharge> m_verified;
};

} // namespace

CheckoutAnswer openCheckout(const JobSources& sources, const OrderId& order) {
    return Checkout(sources, order).open();
}

} // namespace chargeonce
