#include "app/sandbox/storefront.h"

#include "app/sandbox/paystack_json.h"

#include <QUuid>

namespace chargeonce {
namespace {

namespace json = paystack_json;

const QByteArray cartPath = "/cart/items";
constexpr Duration cartKeyLife = 12h;
constexpr Duration expiredKeysKept = 2h;

ServerRequest keyedPost(const QByteArray& path, const json::Members& body) {
    return {.method = "POST",
            .path = path,
            .headers = {{"Idempotency-Key", QUuid::createUuid().toByteArray(QUuid::WithoutBraces)},
                        {"Content-Type", "application/json"}},
            .body = json::object(body)};
}

ServerResponse jsonAnswer(int status, const json::Members& body) {
    return {
        status, {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}}, json::object(body)};
}

} // namespace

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

void Storefront::clickPay(const Email& email, Money total, Moment at, const OpenCheckout& open) {
    if (at < m_guardedSince) {
        open();
        return;
    }
    const ServerRequest request = keyedPost(
        "/checkout", {{"email", json::string(email.text())}, {"amount", toText(total.minor).toLatin1()}});
    const Upstream shop = [&](const ServerRequest& /*request*/) {
        const QString reference = open().text();
        return jsonAnswer(201, {{"reference", json::string(reference)},
                                {"checkout_url", json::string("https://checkout.example/" + reference)}});
    };
    if (send(request, at, shop) != GuardOutcome::Ran) {
        throw Failure(FailureKind::Unreachable, "A simulated checkout did not get through the key guard.");
    }
    if (m_dice.chance(0.08)) {
        send(request, at + 3s, shop);
    }
}

ServerResponse Storefront::serveCart(const ServerRequest& request) {
    return jsonAnswer(201, {{"line", toText(++m_cartLines).toLatin1()}, {"item", request.body}});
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
    const QByteArray sku = json::string(fill("SKU-%1", m_dice.between(100, 180)));
    ServerRequest request = keyedPost(cartPath, {{"sku", sku}, {"quantity", "1"}});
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
        request.body = json::object({{"sku", sku}, {"quantity", "2"}});
    }
    if (glitch != Glitch::None) {
        resend(request, at + 1s);
    }
    return request;
}

void Storefront::resend(const ServerRequest& cartRequest, Moment at) {
    send(cartRequest, at, [this](const ServerRequest& forwarded) { return serveCart(forwarded); });
}

void Storefront::tidyUp(Moment now) {
    m_tally.flush(KeyCountStore(m_workspace));
    purgeExpiredKeys(m_store, now - expiredKeysKept);
}

} // namespace chargeonce
