#include "models/paystack/answer_reading.h"

#include "models/core/failure.h"
#include "models/paystack/webhook_event.h"

#include <QDateTime>

namespace chargeonce {
namespace {

/// Within the span by which each sync overlaps the last.
constexpr Duration toleratedClockError = 4min;

std::optional<Moment> dateOf(const HttpResponse& response) {
    const QDateTime date =
        QDateTime::fromString(QString(response.header("date")).replace("GMT", "+0000"), Qt::RFC2822Date);
    return date.isValid() ? std::optional(toMoment(date)) : std::nullopt;
}

} // namespace

RateReport rateReportOf(const HttpResponse& response) {
    const auto number = [&](const char* header) {
        bool isNumber = false;
        const int value = response.header(header).toInt(&isNumber);
        return isNumber ? std::optional(value) : std::nullopt;
    };
    const auto reset = number("x-ratelimit-reset") ? number("x-ratelimit-reset") : number("retry-after");
    return {.limit = number("x-ratelimit-limit"),
            .remaining = number("x-ratelimit-remaining"),
            .reset = reset ? std::optional<Duration>(*reset * 1s) : std::nullopt,
            .wasRefused = response.status == 429};
}

QString wordsOf(const ErrorReply& error, const Secret& key) {
    return QString(masked(error.message.toUtf8())).replace(key.reveal(), "the key").left(200);
}

void failOn(const HttpResponse& response, const Secret& key) {
    const auto error = parseError(response.body);
    if (!error) {
        throw Failure(FailureKind::Unreachable,
                      fill("Paystack answered HTTP %1 with a web page instead of data. It may be down, or "
                           "paystack.base_url may be wrong. Try again shortly.",
                           response.status));
    }
    const QString said = wordsOf(*error, key);
    if (response.status == 401 || said.startsWith("Invalid key")) {
        throw Failure(FailureKind::Invalid,
                      fill("Paystack refused the secret key (%1). Copy it again from Settings, API Keys & "
                           "Webhooks, and check that this computer's IP address is allowed there.",
                           said));
    }
    if (response.status == 403) {
        throw Failure(
            FailureKind::Invalid,
            fill("Paystack does not let this key do that (%1). Give it read access to transactions, "
                 "customers, refunds and disputes, and allow this computer's IP address.",
                 said));
    }
    throw Failure(FailureKind::Unreachable,
                  fill("Paystack answered HTTP %1 (%2). Try again shortly.", response.status, said));
}

bool saysNotFound(const HttpResponse& response) {
    const auto error = parseError(response.body);
    return error && (response.status == 404 ||
                     (response.status == 400 && (error->code.endsWith("not_found") ||
                                                 error->message.contains("not found", Qt::CaseInsensitive))));
}

Moment serverTimeOf(const HttpResponse& response, Moment askedAt) {
    return std::min(askedAt, dateOf(response).value_or(askedAt) + 1s);
}

void requireRightClock(const HttpResponse& response) {
    const Moment now = currentTime();
    const Duration lead = now - dateOf(response).value_or(now);
    if (std::chrono::abs(lead) > toleratedClockError) {
        throw Failure(
            FailureKind::Unreachable,
            fill("This computer's clock is %1 %2 Paystack's, so nothing is copied. Set the date, the time "
                 "and the time zone.",
                 durationText(lead), lead > 0s ? "ahead of" : "behind"));
    }
}

} // namespace chargeonce
