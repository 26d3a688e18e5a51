#include "models/webhooks/routing.h"

#include "models/net/http_client.h"
#include "models/session/session.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/shop_readiness.h"

namespace chargeonce {
namespace {

[[noreturn]] void refuse(const QString& message) {
    throw Failure(FailureKind::Invalid, message);
}

} // namespace

bool gatewayFulfills(const Profile& profile) {
    return !profile.delivery.url.isEmpty() || profile.delivery.statusOnly;
}

bool leadsToGateway(const QUrl& url, const Profile& profile) {
    const QUrl own("http://" + profile.gateway.listen);
    const bool takesLoopback = own.host() == u"0.0.0.0" || own.host() == u"::";
    const bool isOwnHost = url.host() == own.host() || (takesLoopback && isLoopbackHost(url.host())) ||
                           (url.host() == u"localhost" && isLoopbackHost(own.host()));
    return isOwnHost && url.port(url.scheme() == u"https" ? 443 : 80) == own.port();
}

QUrl forwardTarget(const Profile& profile) {
    QUrl target = profile.gateway.forwardUrl;
    if (target.isEmpty() && !profile.gateway.upstream.isEmpty()) {
        target = profile.gateway.upstream.adjusted(QUrl::StripTrailingSlash);
        target.setPath((target.path() == u"/" ? QString() : target.path()) + webhookPath);
    }
    return leadsToGateway(target, profile) ? QUrl() : target;
}

void requirePaymentSettings(Session& session) {
    const Profile& profile = session.profile();
    const Credentials& credentials = session.setup().credentials;
    if (!credentials.webhookSecret.isEmpty() && !credentials.webhookSecret.reveal().startsWith("whsec_")) {
        refuse("CHARGEONCE_WEBHOOK_SECRET must be Paystack's whole signing secret, which starts with whsec_. "
               "Unset it if the account has none.");
    }
    if (leadsToGateway(profile.gateway.forwardUrl, profile)) {
        refuse("gateway.forward_url is the gateway's own address. Point it at the shop's webhook handler.");
    }
    if (!gatewayFulfills(profile)) {
        return;
    }
    if (profile.shopUrl.dialect == Dialect::MySql) {
        refuse("The gateway cannot fulfill orders on MySQL. Remove [delivery] from its profile, and it "
               "forwards every webhook to the shop's own handler.");
    }
    if (!profile.writable) {
        refuse("[delivery] asks the gateway to fulfill orders, but the profile only reads the shop. Set "
               "writable = true under [shop].");
    }
    if (!profile.delivery.url.isEmpty() && credentials.signingSecret.isEmpty() &&
        credentials.paystackKey.isEmpty()) {
        refuse("Deliveries are signed, and there is nothing to sign them with. Set CHARGEONCE_SIGNING_SECRET "
               "or PAYSTACK_SECRET_KEY.");
    }
    if (!profile.delivery.url.isEmpty() && !profile.isInstalled) {
        refuse("delivery.url needs the workspace in the shop's database, so that an order and its delivery "
               "commit together. Run chargeonce-cli install.");
    }
    // A database that is down now may be back by the time an event needs it.
    const auto obstacle = attempt([&] { return whyCannotFulfill(session.shop()); });
    if (!obstacle && obstacle.error().kind() == FailureKind::Invalid) {
        throw Failure(obstacle.error());
    }
    if (obstacle && !obstacle->isEmpty()) {
        refuse(fill("The gateway cannot fulfill this shop's orders. %1 Without [delivery], it forwards every "
                    "webhook to the shop's own handler.",
                    *obstacle));
    }
}

} // namespace chargeonce
