#include "models/replay/workbench.h"

#include "models/core/collections.h"
#include "models/core/shell_word.h"
#include "models/findings/account_check.h"
#include "models/items/indented_json.h"
#include "models/paystack/webhook_event.h"
#include "models/replay/replay_steps.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr qsizetype maxPayloadBytes = 100'000;

void requireTestMode(const Profile& profile) {
    if (profile.paystack.mode != Mode::Test) {
        throw Failure(FailureKind::Refused,
                      "The workbench sends whatever it is given, so it works in test mode "
                      "only. Open a staging profile.");
    }
}

HttpRequest requestOf(const Setup& setup, const QByteArray& payload) {
    requireTestMode(setup.profile);
    if (setup.profile.webhooks.endpoint.isEmpty()) {
        throw Failure(FailureKind::Invalid,
                      "Set webhooks.endpoint in the profile to the shop's webhook URL.");
    }
    if (payload.trimmed().isEmpty() || payload.size() > maxPayloadBytes) {
        throw Failure(FailureKind::Invalid, "Write a payload of up to 100 kB, or load one from a reference.");
    }
    return signedPost(setup.profile.webhooks.endpoint, payload, setup.credentials);
}

} // namespace

QByteArray draftPayload(Session& session, const Reference& reference) {
    requireTestMode(session.profile());
    const auto found = session.paystack().verify(reference);
    if (!found) {
        throw Failure(FailureKind::Invalid, fill("Paystack does not know the reference \"%1\".", reference));
    }
    return indentedJson(masked(paymentEventBody(found->json)));
}

Trial sendPayload(Session& session, const QByteArray& payload, int copies) {
    const HttpRequest request = requestOf(session.setup(), payload);
    requireRightAccount(session);
    // A payload that is no event is a fair test too.
    const Reference reference =
        attempt([&] { return parseWebhookEvent(payload).reference; }).value_or(Reference());
    const auto readOrders = [&] {
        return reference.isEmpty() ? std::vector<Order>() : session.shop().ordersByReference({reference});
    };
    const std::vector<Order> before = readOrders();
    const Uninterrupted uninterrupted(session.cancellation());
    const AuditId entry = session.audit().begin(
        session.actor(),
        repairIntent(workbenchAction, reference.text(), fill("Test payload, %1 at once", copies), before));
    const auto sent = attempt([&] { return postAtOnce(request, copies); });
    if (!sent) {
        session.audit().finish(entry, {"failed", sent.error().message()});
        throw Failure(sent.error());
    }
    const bool mayChange = contains(before, OrderState::Open, &Order::state) &&
                           std::ranges::any_of(*sent, [](const PostResult& result) {
                               return !result.response || result.response->status / 100 == 2;
                           });
    auto after = attempt(readOrders);
    for (Duration waited{}; mayChange && after == before && waited < effectDeadline; waited += effectPoll) {
        session.cancellation().sleep(effectPoll);
        after = attempt(readOrders);
    }
    const QString states = after ? statesText(*after) : "not known. " + after.error().message();
    session.audit().finish(entry, {"sent", states});
    return {.request =
                fill("POST %1\n%2\n\n%3", displayedUrl(request.url),
                     QString::fromUtf8(request.headers.join('\n')), QString::fromUtf8(masked(payload))),
            .results = *sent,
            .effect = before.empty() ? "No order has this payload's reference."
                                     : fill("Before, %1. After, %2.", statesText(before), states)};
}

QString curlCommand(const Setup& setup, const QByteArray& payload) {
    const HttpRequest request = requestOf(setup, payload);
    QStringList lines{"curl --include --globoff " + shellWord(displayedUrl(request.url))};
    for (const QByteArray& header : request.headers) {
        lines.append("--header " + shellWord(header));
    }
    lines.append("--data-raw " + shellWord(payload));
    return lines.join(" \\\n  ");
}

} // namespace chargeonce
