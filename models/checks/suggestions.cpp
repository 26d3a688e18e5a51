#include "models/checks/suggestions.h"

#include "models/cases/case_loader.h"
#include "models/checkout/checkout_store.h"
#include "models/core/collections.h"
#include "models/domain/eligibility.h"
#include "models/session/session.h"
#include "models/webhooks/payment_endpoints.h"

namespace chargeonce {
namespace {

constexpr int ordersToConsider = 100;

std::vector<Order> newestOpenOrders(Session& session) {
    return session.shop().recentOrders(ordersToConsider, OrderState::Open, /*needsReference=*/false);
}

} // namespace

std::vector<Charge> suggestWebhookCharges(Session& session) {
    CaseSeeds seeds{.orders = newestOpenOrders(session)};
    for (const Alert& alert :
         session.alerts().list({.kind = FindingKind::PaidNotFulfilled}, {.limit = ordersToConsider}).rows) {
        append(seeds.subjects.references, alert.finding.references);
    }
    const Case loaded = loadCase(session, OrdersFrom::Shop, seeds, Reach::Tied);
    const std::vector<Marker> markers = session.shop().markersFor(loaded.evidence.charges);
    std::vector<Charge> suitable = filtered(loaded.evidence.charges, [&](const Charge& charge) {
        return !isRecorded(charge, markers) &&
               checkEligibility(charge.reference, &charge, loaded.ties, Oversight::Unattended).outcome ==
                   RepairOutcome::Fulfilled;
    });
    std::ranges::sort(suitable, {}, &Charge::createdAt);
    return suitable;
}

std::optional<Order> suggestCheckoutOrder(Session& session) {
    const std::vector<Order> open = newestOpenOrders(session);
    const Case loaded = loadCase(session, OrdersFrom::Shop, {.orders = open}, Reach::Tied);
    const std::vector<Order> unpaid = filtered(open, [&](const Order& order) {
        const Sale* sale = loaded.ties.saleOf(order.id);
        return sale == nullptr || sale->paid().empty();
    });
    CheckoutStore checkouts(session.workspace());
    const auto untried =
        filtered(unpaid, [&](const Order& order) { return checkouts.attemptsAt(order.id).empty(); });
    const auto untouched = filtered(untried, [](const Order& order) { return order.reference.isEmpty(); });
    for (const auto* orders : {&untouched, &untried, &unpaid}) {
        if (!orders->empty()) {
            return orders->front();
        }
    }
    return std::nullopt;
}

QStringList suggestUrls(const Profile& profile, CheckKind kind) {
    QStringList urls;
    if (kind == CheckKind::Webhook && !profile.webhooks.endpoint.isEmpty()) {
        urls.append(profile.webhooks.endpoint.toString());
    }
    if (profile.gateway.upstream.isEmpty()) {
        return urls;
    }
    const QString gateway = "http://" + profile.gateway.listen;
    if (kind != CheckKind::Keys) {
        urls.append(gateway + (kind == CheckKind::Webhook ? webhookPath : checkoutPath));
        return urls;
    }
    const QString shop = profile.gateway.upstream.toString(QUrl::StripTrailingSlash);
    for (const RouteSettings& route : profile.gateway.routes) {
        if (!route.isExempt && !route.path.contains('*') && route.method != u"PATCH") {
            urls.append({gateway + route.path, shop + route.path});
        }
    }
    return urls;
}

} // namespace chargeonce
