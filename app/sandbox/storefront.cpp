#include "app/sandbox/storefront.h"

#include "app/sandbox/shop_api.h"

namespace chargeonce {

using namespace shop_api;
namespace json = paystack_json;

Storefront::Storefront(Workspace workspace, Moment guardedSince)
    : m_workspace(workspace), m_guardedSince(guardedSince), m_store(workspace),
      m_guard(m_store, m_tally, [this] { return m_now; }) {}

GuardOutcome Storefront::send(const ServerRequest& request, Moment at, const Upstream& shop) {
    // One thread plays every browser, so a request that waited for another would wait in vain.
    KeyPolicy policy{.waitLimit = 0s};
    if (request.path == cartPath) {
        policy.ttl = cartKeyLife;
    }
    m_now = at;
    return m_guard
        .handle(request, policy,
                [&](const ServerRequest& forwarded) {
                    ServerResponse response = shop(forwarded);
                    m_now += m_dice.between(40ms, 400ms);
                    return response;
                })
        .outcome;
}

void Storefront::placeOrder(const Email& email, Money total, Moment at, const PlaceOrder& place) {
    if (at < m_guardedSince) {
        place();
        return;
    }
    const ServerRequest request = orderRequest(email, total);
    const Upstream shop = [&](const ServerRequest& /*request*/) {
        return jsonAnswer(201, {{"order_id", json::string(place().text())}});
    };
    if (send(request, at, shop) != GuardOutcome::Ran) {
        throw Failure(FailureKind::Unreachable, "A simulated order did not get through the key guard.");
    }
    if (m_dice.chance(0.08)) {
        send(request, at + 3s, shop);
    }
}

ServerResponse Storefront::serveCart(const ServerRequest& request) {
    return cartAnswer(++m_cartLines, request);
}

Glitch Storefront::usualGlitch() {
    constexpr auto odds = std::to_array<std::pair<Glitch, double>>({{Glitch::Resent, 0.05},
                                                                    {Glitch::Impatient, 0.01},
                                                                    {Glitch::KeyReused, 0.006},
                                                                    {Glitch::Throttled, 0.004},
                                                                    {Glitch::ServerError, 0.004}});
    for (const auto& [glitch, probability] : odds) {
        if (m_dice.chance(probability)) {
            return glitch;
        }
    }
    return Glitch::None;
}

ServerRequest Storefront::addToCart(Moment at, Glitch glitch) {
    ServerRequest request = cartRequest(m_dice.between(100, 180));
    send(request, at, [&](const ServerRequest& forwarded) {
        switch (glitch) {
        case Glitch::Impatient:
            resend(forwarded, at + 100ms);
            break;
        case Glitch::Throttled:
            return jsonAnswer(429, {{"error", json::string("Slow down")}});
        case Glitch::ServerError:
            return jsonAnswer(500, {{"error", json::string("The stock service failed")}});
        case Glitch::Hang:
            throw Failure(FailureKind::OutcomeUnknown, "The shop did not answer.");
        default:
            break;
        }
        return serveCart(forwarded);
    });
    if (glitch == Glitch::KeyReused) {
        request = withOtherQuantity(request);
    }
    if (glitch != Glitch::None) {
        resend(request, at + 1s);
    }
    return request;
}

void Storefront::resend(const ServerRequest& request, Moment at) {
    send(request, at, [this](const ServerRequest& forwarded) { return serveCart(forwarded); });
}

void Storefront::endHistory(Moment now) {
    for (Moment minute = m_guardedSince; minute < now; minute += 1min) {
        m_tally.markRunning(minute);
    }
    m_tally.flush(KeyCountStore(m_workspace));
    m_guardedSince = Moment::max();
}

} // namespace chargeonce
