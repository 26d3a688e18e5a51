#include "models/profile/profile_keys.h"

#include "models/profile/profile_file.h"
#include "models/profile/setting_values.h"

namespace chargeonce {

using namespace setting_values;

namespace {

void readWorkspace(Profile& profile, const Setting& setting) {
    profile.isInstalled = readText(setting) == u"shop";
    if (!profile.isInstalled) {
        profile.workspaceUrl = readDatabaseUrl(setting);
        if (profile.workspaceUrl->dialect == Dialect::MySql) {
            refuse("must be a SQLite file or a PostgreSQL database; MySQL cannot hold a workspace.");
        }
    }
}

Setting writeWorkspace(const Profile& profile) {
    if (profile.isInstalled) {
        return QString("shop");
    }
    return profile.workspaceUrl ? toText(*profile.workspaceUrl) : QString();
}

Setting written(const std::convertible_to<Setting> auto& plain) {
    return plain;
}
Setting written(const QUrl& url) {
    return url.toString(QUrl::FullyEncoded);
}
Setting written(const QTimeZone& zone) {
    return QString::fromUtf8(zone.id());
}
Setting written(Currency currency) {
    return currency.code();
}
Setting written(Duration duration) {
    return writeDuration(duration);
}
Setting written(KeyLayout layout) {
    return codeOf(layout);
}
Setting written(std::optional<Duration> duration) {
    return duration ? writeDuration(*duration) : QString();
}
Setting written(Mode mode) {
    return codeOf(mode);
}
Setting written(std::optional<AmountUnit> unit) {
    return unit ? codeOf(*unit) : QString();
}
Setting written(const MappedName& mapped) {
    return mapped.name;
}

/// `members` lead from the profile to the field.
template <class Read, class... Members>
ProfileKey key(const QString& path, Read read, Members... members) {
    return {path, [=](Profile& profile, const Setting& setting) { (profile.*....*members) = read(setting); },
            [=](const Profile& profile) { return written((profile.*....*members)); }};
}

template <class Read, class Member>
RouteKey routeKey(const char* name, Read read, Member member) {
    return {fill("%1.%2", routesSection, name),
            [=](RouteSettings& route, const Setting& setting) { route.*member = read(setting); },
            [=](const RouteSettings& route) { return written(route.*member); }};
}

MappedName readOptionalName(const Setting& setting) {
    return {readText(setting), true};
}

MappedName readRequiredName(const Setting& setting) {
    if (readText(setting).isEmpty()) {
        refuse("cannot be empty: orders cannot be read without it.");
    }
    return readOptionalName(setting);
}

template <class Group>
ProfileKey mapped(const QString& path, Group Profile::* group, MappedName Group::* member,
                  MappedName (*read)(const Setting&) = readOptionalName) {
    ProfileKey made = key(path, read, group, member);
    made.wasNamed = [=](const Profile& profile) { return (profile.*group.*member).isExplicit; };
    return made;
}

ProfileKey statuses(const QString& path, QStringList OrdersMapping::* list) {
    ProfileKey made = key(path, readList, &Profile::orders, list);
    made.takesBooleansAndNumbers = true;
    return made;
}

std::vector<ProfileKey> listKeys() {
    constexpr auto orders = &Profile::orders;
    constexpr auto webhooks = &Profile::webhooks;
    constexpr auto matching = &Profile::matching;
    constexpr auto gateway = &Profile::gateway;
    return {
        key("name", readText, &Profile::name),
        key("timezone", readZone, &Profile::timezone),
        {"shop.url", [](Profile& profile, const Setting& url) { profile.shopUrl = readDatabaseUrl(url); },
         [](const Profile& profile) { return Setting(toText(profile.shopUrl)); }},
        key("shop.writable", readFlag, &Profile::writable),
        {"workspace.url", readWorkspace, writeWorkspace},
        key("paystack.base_url", readBaseUrl, &Profile::paystack, &PaystackSettings::baseUrl),
        key("paystack.mode", readChoice<Mode>, &Profile::paystack, &PaystackSettings::mode),
        mapped("orders.table", orders, &OrdersMapping::table, readRequiredName),
        mapped("orders.id", orders, &OrdersMapping::id, readRequiredName),
        mapped("orders.reference", orders, &OrdersMapping::reference, readRequiredName),
        mapped("orders.email", orders, &OrdersMapping::email),
        mapped("orders.amount", orders, &OrdersMapping::amount),
        key("orders.amount_unit", readChoice<AmountUnit>, orders, &OrdersMapping::amountUnit),
        mapped("orders.currency", orders, &OrdersMapping::currency),
        key("orders.default_currency", readCurrency, orders, &OrdersMapping::defaultCurrency),
        mapped("orders.status", orders, &OrdersMapping::status, readRequiredName),
        mapped("orders.created_at", orders, &OrdersMapping::createdAt),
        mapped("orders.updated_at", orders, &OrdersMapping::updatedAt),
        mapped("orders.paid_at", orders, &OrdersMapping::paidAt),
        mapped("orders.payment_data", orders, &OrdersMapping::paymentData),
        key("orders.stored_timezone", readZone, orders, &OrdersMapping::storedTimezone),
        statuses("orders.fulfilled", &OrdersMapping::fulfilled),
        statuses("orders.open", &OrdersMapping::open),
        statuses("orders.cancelled", &OrdersMapping::cancelled),
        mapped("webhooks.table", webhooks, &WebhooksMapping::table),
        mapped("webhooks.id", webhooks, &WebhooksMapping::id),
        mapped("webhooks.event_id", webhooks, &WebhooksMapping::eventId),
        mapped("webhooks.event_type", webhooks, &WebhooksMapping::eventType),
        mapped("webhooks.reference", webhooks, &WebhooksMapping::reference),
        mapped("webhooks.processed_at", webhooks, &WebhooksMapping::processedAt),
        key("webhooks.endpoint", readWebUrl, webhooks, &WebhooksMapping::endpoint),
        key("matching.reference_patterns", readPatterns, matching, &MatchingSettings::referencePatterns),
        key("matching.placeholder_emails", readList, matching, &MatchingSettings::placeholderEmails),
        key("matching.ignore_references", readList, matching, &MatchingSettings::ignoredReferences),
        key("keys.store", readStoreUrl, &Profile::keys, &KeySettings::store),
        key("keys.ttl", readDuration, &Profile::keys, &KeySettings::ttl),
        key("keys.layout", readChoice<KeyLayout>, &Profile::keys, &KeySettings::layout),
        key("keys.table", readText, &Profile::keys, &KeySettings::table),
        key("gateway.listen", readAddress, gateway, &GatewaySettings::listen),
        key("gateway.upstream", readWebUrl, gateway, &GatewaySettings::upstream),
        key("gateway.upstream_timeout", readDuration, gateway, &GatewaySettings::upstreamTimeout),
        key("gateway.upstream_ca", readFilePath, gateway, &GatewaySettings::upstreamCa),
        key("gateway.forward_url", readWebUrl, gateway, &GatewaySettings::forwardUrl),
        key("gateway.metrics_listen", readOptionalAddress, gateway, &GatewaySettings::metricsListen),
        key("delivery.url", readWebUrl, &Profile::delivery, &DeliverySettings::url),
        key("delivery.status_only", readFlag, &Profile::delivery, &DeliverySettings::statusOnly),
        key("delivery.give_up_after", readDuration, &Profile::delivery, &DeliverySettings::giveUpAfter),
        key("checkout.callback_url", readWebUrl, &Profile::checkout, &CheckoutSettings::callbackUrl),
        key("checkout.success_url", readWebUrl, &Profile::checkout, &CheckoutSettings::successUrl),
        key("checkout.pending_url", readWebUrl, &Profile::checkout, &CheckoutSettings::pendingUrl),
        key("checkout.failure_url", readWebUrl, &Profile::checkout, &CheckoutSettings::failureUrl),
    };
}

} // namespace

std::span<const ProfileKey> profileKeys() {
    static const std::vector<ProfileKey> keys = listKeys();
    return keys;
}

std::span<const RouteKey> routeKeys() {
    static const std::vector<RouteKey> keys{
        routeKey("path", readRoutePath, &RouteSettings::path),
        routeKey("method", readGuardedMethod, &RouteSettings::method),
        routeKey("exempt", readFlag, &RouteSettings::isExempt),
        routeKey("ttl", readDuration, &RouteSettings::ttl),
        routeKey("retry_window", readDuration, &RouteSettings::retryWindow),
        routeKey("caller_header", readFieldName, &RouteSettings::callerHeader),
        routeKey("caller_cookie", readFieldName, &RouteSettings::callerCookie),
        routeKey("safe_to_rerun", readFlag, &RouteSettings::isSafeToRerun),
    };
    return keys;
}

void checkRoute(const RouteSettings& route, const KeySettings& keys) {
    if (route.path.isEmpty()) {
        refuse(R"(this route has no path. Add one, such as path = "/orders".)");
    }
    if (route.isExempt && route != RouteSettings{route.path, route.method, true}) {
        refuse("an exempt route has no keys, so it takes only path and method. Remove the rest, or exempt.");
    }
    const Duration life = route.ttl.value_or(keys.ttl);
    const Duration needed = std::chrono::ceil<std::chrono::seconds>(route.retryWindow.value_or(0s) * 6 / 5);
    if (life < needed) {
        refuse(
            fill("this route's keys live %1, which is less than its retry_window plus 20%, so a late retry "
                 "would run again. Give it a ttl of \"%2\" or more.",
                 writeDuration(life), writeDuration(needed)));
    }
}

Duration parseDuration(const QString& text, const QString& subject) {
    const auto duration = attempt([&] { return readDuration(text); });
    if (!duration) {
        refuse(fill("%1 %2", subject, duration.error().message()));
    }
    return *duration;
}

void requireWebUrl(const QUrl& url, const QString& subject) {
    if (const auto checked = attempt([&] { checkWebUrl(url); }); !checked) {
        refuse(fill("%1 %2", subject, checked.error().message()));
    }
}

} // namespace chargeonce
