#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/money.h"
#include "models/domain/matching_settings.h"
#include "models/storage/database_url.h"

#include <QUrl>

namespace chargeonce {

enum class Mode { Test, Live };
constexpr auto namesOf(Mode /*tag*/) {
    return std::to_array<EnumName<Mode>>({{Mode::Test, "test", "Test"}, {Mode::Live, "live", "Live"}});
}

/// A table or column of the shop. One left at its default name may be absent; one that the profile names
/// must exist. An empty name says that the shop has none.
struct MappedName {
    QString name;
    bool isExplicit = false;

    friend bool operator==(const MappedName&, const MappedName&) = default;
};

struct OrdersMapping {
    MappedName table{"orders"};
    MappedName id{"id"};
    MappedName reference{"paystack_reference"};
    MappedName email{"customer_email"};
    MappedName amount{"amount"};
    MappedName currency{"currency"};
    MappedName status{"status"};
    MappedName createdAt{"created_at"};
    MappedName updatedAt{"updated_at"};
    MappedName paidAt{"paid_at"};
    MappedName paymentData{"payment_data"};
    std::optional<AmountUnit> amountUnit; ///< Read as minor units until it is written out.
    Currency defaultCurrency = Currency::naira();
    QTimeZone storedTimezone = QTimeZone::utc();
    /// A boolean status is "true" or "false" here, on every database.
    QStringList fulfilled{"fulfilled"};
    QStringList open{"pending"};
    QStringList cancelled{"cancelled", "failed", "refunded"};

    friend bool operator==(const OrdersMapping&, const OrdersMapping&) = default;
};

struct WebhooksMapping {
    MappedName table{"processed_webhooks"};
    MappedName id{"id"};
    MappedName eventId{"event_id"};
    MappedName eventType{"event_type"};
    MappedName reference{"reference"};
    MappedName processedAt{"processed_at"};
    QUrl endpoint; ///< Where replays go.

    friend bool operator==(const WebhooksMapping&, const WebhooksMapping&) = default;
};

struct PaystackSettings {
    QUrl baseUrl{"https://api.paystack.co"};
    Mode mode = Mode::Test;

    friend bool operator==(const PaystackSettings&, const PaystackSettings&) = default;
};

/// Whose keys the store holds. Another library's are only ever read.
enum class KeyLayout { Own, NodeIdempotency, Powertools, RocketRides };
constexpr auto namesOf(KeyLayout /*tag*/) {
    using enum KeyLayout;
    return std::to_array<EnumName<KeyLayout>>({{Own, "chargeonce", "ChargeOnce"},
                                               {NodeIdempotency, "node-idempotency", "@node-idempotency"},
                                               {Powertools, "powertools", "AWS Powertools"},
                                               {RocketRides, "rocket-rides", "a rocket-rides style table"}});
}

struct KeySettings {
    QUrl store; ///< Empty for the workspace.
    Duration ttl = 94h;
    KeyLayout layout = KeyLayout::Own;
    QString table = "idempotency_keys"; ///< In the shop's database, for `RocketRides`.

    friend bool operator==(const KeySettings&, const KeySettings&) = default;
};

/// How the requests to one path are guarded.
struct RouteSettings {
    QString path;   ///< "*" stands for one segment, and a final "**" for any number.
    QString method; ///< POST or PATCH; empty for both.
    bool isExempt = false;
    std::optional<Duration> ttl; ///< Empty for `keys.ttl`.
    std::optional<Duration> retryWindow;
    QString callerHeader;
    QString callerCookie;
    bool isSafeToRerun = false;

    friend bool operator==(const RouteSettings&, const RouteSettings&) = default;
};

struct GatewaySettings {
    QString listen = "127.0.0.1:8080";
    QUrl upstream;
    QUrl forwardUrl;
    QString metricsListen;
    Duration upstreamTimeout = 50s; ///< Under nginx's 60 s, so that the client hears why from us.
    QString upstreamCa;             ///< A file of authorities; empty for the system's.
    std::vector<RouteSettings> routes;

    friend bool operator==(const GatewaySettings&, const GatewaySettings&) = default;
};

struct DeliverySettings {
    QUrl url;
    bool statusOnly = false;
    Duration giveUpAfter = 24h;

    friend bool operator==(const DeliverySettings&, const DeliverySettings&) = default;
};

struct CheckoutSettings {
    QUrl callbackUrl; ///< The gateway's /callback as a browser reaches it; empty for the dashboard's.
    QUrl successUrl;
    QUrl pendingUrl;
    QUrl failureUrl;
    bool isEnabled = false; ///< The profile has a [checkout] section, even an empty one.

    friend bool operator==(const CheckoutSettings&, const CheckoutSettings&) = default;
};

struct Profile {
    QString path; ///< Absolute.
    QString name;
    QTimeZone timezone = QTimeZone("Africa/Lagos");
    DatabaseUrl shopUrl;
    bool writable = false;
    bool isInstalled = false;                ///< The workspace lives in the shop's database.
    std::optional<DatabaseUrl> workspaceUrl; ///< Empty for the shop's default file, or when installed.
    PaystackSettings paystack;
    OrdersMapping orders;
    WebhooksMapping webhooks;
    MatchingSettings matching;
    KeySettings keys;
    GatewaySettings gateway;
    DeliverySettings delivery;
    CheckoutSettings checkout;

    /// Where the workspace is, whichever way the profile says so.
    DatabaseUrl workspaceLocation() const;

    friend bool operator==(const Profile&, const Profile&) = default;
};

} // namespace chargeonce
