#include "app/sandbox/trouble.h"

namespace chargeonce {
namespace {

QString withoutGateway(const Incident& incident) {
    switch (incident.trouble) {
    case Trouble::DoubleClick:
        return fill("%1 clicked Pay twice and paid both checkouts. Watch Alerts for \"Charged twice\".",
                    incident.email);
    case Trouble::LostWebhook:
        return fill("%1 paid over 15 minutes ago and the webhook never came. Watch Alerts for \"Paid, not "
                    "fulfilled\"; a replay will repair it.",
                    incident.email);
    case Trouble::CrashAfterMarker:
        return fill(
            "The shop recorded the webhook for %1 over 15 minutes ago, then crashed. Watch Alerts for "
            "\"Paid, not fulfilled\"; a replay will be ignored, so re-run fulfillment.",
            incident.email);
    case Trouble::WarehouseDown:
        return fill("The order of %1 was marked fulfilled, but the call to the warehouse failed. Nothing "
                    "tries again or records it, so no alert can tell you that it never ships.",
                    incident.email);
    case Trouble::RetryStorm:
        break;
    }
    return "Five browsers are repeating their requests for ten seconds. The shop runs every repeat, so five "
           "items become 205 cart lines, and nothing shows on Keys.";
}

QString withGateway(const Incident& incident) {
    switch (incident.trouble) {
    case Trouble::DoubleClick:
        return fill("%1 clicked Pay twice, and the gateway gave both clicks the same checkout. Look the "
                    "customer up: charged once.",
                    incident.email);
    case Trouble::LostWebhook:
        return fill("The webhook for %1 never came, but the gateway verified the payment when the browser "
                    "returned. Look the customer up: the order is fulfilled.",
                    incident.email);
    case Trouble::CrashAfterMarker:
        return fill("The shop crashed while handling the order of %1. Watch Webhooks: the gateway delivers "
                    "it again, under the same key.",
                    incident.email);
    case Trouble::WarehouseDown:
        return fill("The shop is refusing to ship the order of %1. Watch the attempts on Webhooks. The "
                    "gateway soon gives up and raises \"Delivery failed\"; a retry will then go through.",
                    incident.email);
    case Trouble::RetryStorm:
        break;
    }
    return "Five browsers are repeating their requests for ten seconds, and each runs only once. Watch the "
           "hit rate rise on Keys, and Alerts for \"Retry storm\".";
}

} // namespace

QString whatToWatch(const Incident& incident) {
    return incident.isProtected ? withGateway(incident) : withoutGateway(incident);
}

QString whatProtectionChanges(bool isProtected) {
    return isProtected ? "Browsers and Paystack now reach the shop through the gateway. Make trouble, and "
                         "see what it stops."
                       : "Browsers and Paystack now reach the shop directly, so Keys and the inbox go quiet. "
                         "Make trouble, and see what it costs.";
}

} // namespace chargeonce
