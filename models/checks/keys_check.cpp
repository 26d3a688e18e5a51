#include "models/checks/check_run.h"
#include "models/checks/flaws.h"
#include "models/core/collections.h"
#include "models/session/session.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace chargeonce {
namespace {

constexpr auto defaultBody = R"({"amount":500000,"currency":"NGN","email":"check@example.com"})";
/// A narrow gap between the check and the insert can be missed by one race.
constexpr int raceRounds = 5;
/// Stores count a key's life in whole seconds.
constexpr Duration expiryMargin = 1500ms;

/// Changes a value that the endpoint knows, since it may drop an unknown field before it compares requests.
QByteArray changedBody(const QByteArray& body) {
    const QJsonDocument document = QJsonDocument::fromJson(body);
    if (!document.isObject()) {
        return body + "&chargeonce_check=1";
    }
    QJsonObject object = document.object();
    const QStringList names = QStringList{"amount", "quantity"} + object.keys();
    const auto number =
        std::ranges::find_if(names, [&](const QString& name) { return object.value(name).isDouble(); });
    const QString name = number != names.end() ? *number : "chargeonce_check";
    object[name] = object.value(name).toInteger() + 1;
    return QJsonDocument(object).toJson(QJsonDocument::Compact);
}

/// The longest that the profile may keep a key for this path.
Duration keyLifeOf(const Profile& profile, const QString& path) {
    Duration life = profile.keys.ttl;
    Duration longestOfPatterns{};
    for (const RouteSettings& route : profile.gateway.routes) {
        if (route.path == path) {
            life = route.ttl.value_or(life);
            break;
        }
        if (route.path.contains('*')) {
            longestOfPatterns = std::max(longestOfPatterns, route.ttl.value_or(life));
        }
    }
    return std::max(life, longestOfPatterns);
}

bool isSameAnswer(const HttpResponse& left, const HttpResponse& right) {
    return left.status == right.status && left.body == right.body &&
           left.header("location") == right.header("location");
}

bool isMarkedAsReplay(const HttpResponse& response) {
    return response.header("idempotent-replayed") == "true";
}

bool isRefusal(const HttpResponse& response) {
    return contains(std::array{400, 409, 412, 422, 428}, response.status);
}

QByteArray newKey() {
    return "chargeonce-check-" + QUuid::createUuid().toByteArray(QUuid::WithoutBraces);
}

class KeysCheck {
public:
    explicit KeysCheck(CheckRun& run) : m_run(run) {}

    void perform() {
        if (hasHeader(m_run.post(m_body), "Idempotency-Key")) {
            throw Failure(FailureKind::Invalid,
                          "The check makes its own keys. Take Idempotency-Key out of the headers.");
        }
        if (m_otherBody == m_body) {
            throw Failure(FailureKind::Invalid,
                          "The other body is the same as the first. Change a value in it.");
        }
        m_run.beginChange(m_run.report.target);
        m_run.progress("Sending a new key, and its retries");
        const QByteArray key = newKey();
        const HttpResponse first = send(key, m_body);
        if (!isSuccess(first)) {
            return judgeRefusedStart(first);
        }
        // Back to back, so that even a very short-lived key is still there.
        const HttpResponse retry = send(key, m_body);
        const HttpResponse other = send(key, m_otherBody);
        m_run.step("first_call").pass(fill("It got HTTP %1.", first.status));
        judgeMissingKey(m_run.send(m_run.post(m_body)));

        const HttpResponse secondRun = send(newKey(), m_body);
        m_doRunsDiffer = !isSameAnswer(first, secondRun) && !wasTurnedAway(secondRun);
        m_marksReplays = isMarkedAsReplay(retry) && !isMarkedAsReplay(first);
        judgeReplay(first, retry);
        judgeOtherBody(first, other);
        if (m_run.step("replay").outcome != CheckOutcome::Passed) {
            for (const char* code : {"race", "expiry"}) {
                m_run.step(code).leaveUnchecked(
                    "This shows only once a plain retry is known to be replayed.");
            }
            return;
        }
        judgeRaces();
        judgeExpiry();
    }

private:
    HttpRequest keyed(const QByteArray& key, const QByteArray& body) const {
        HttpRequest post = m_run.post(body);
        post.headers.append("Idempotency-Key: " + key);
        return post;
    }

    HttpResponse send(const QByteArray& key, const QByteArray& body) const {
        return m_run.send(keyed(key, body));
    }

    /// Whether `later` is the stored answer, and not that of a second run.
    bool isReplayOf(const HttpResponse& first, const HttpResponse& later) const {
        return isSameAnswer(first, later) && (m_doRunsDiffer || isMarkedAsReplay(later));
    }

    /// True if the answer says nothing of the handler, and the step was left unchecked for that.
    static bool skipsTurnedAway(CheckStep& step, const HttpResponse& answer) {
        if (wasTurnedAway(answer)) {
            step.leaveUnchecked(
                fill("It got HTTP %1, so the handler may not have seen it. Check that the shop "
                     "is running, and lift its rate limit.",
                     answer.status));
        }
        return wasTurnedAway(answer);
    }

    void judgeRefusedStart(const HttpResponse& first) {
        for (CheckStep& step : m_run.report.steps) {
            step.leaveUnchecked("This needs a request that the endpoint accepts.");
        }
        if (CheckStep& step = m_run.step("first_call"); !skipsTurnedAway(step, first)) {
            step.fail(flaws::firstCallFails, fill("It got HTTP %1, where a 2xx was due.", first.status));
        }
    }

    void judgeMissingKey(const HttpResponse& answer) {
        CheckStep& step = m_run.step("missing_key");
        if (isRefusal(answer) && answer.status != 409) {
            step.pass(fill("It got HTTP %1.", answer.status));
        } else if (!skipsTurnedAway(step, answer)) {
            step.fail(flaws::keyNotRequired, fill("It got HTTP %1, where 400 was due.", answer.status));
        }
    }

    void judgeReplay(const HttpResponse& first, const HttpResponse& retry) {
        CheckStep& step = m_run.step("replay");
        if (skipsTurnedAway(step, retry)) {
            return;
        }
        if (!isSameAnswer(first, retry)) {
            step.fail(flaws::noReplay,
                      retry.status == first.status
                          ? fill("The retry also got HTTP %1, but other bytes.", retry.status)
                          : fill("The first request got HTTP %1, and its retry HTTP %2.", first.status,
                                 retry.status));
        } else if (!m_doRunsDiffer && !m_marksReplays) {
            step.leaveUnchecked(
                "Every key gets the same answer, so a replay cannot be told from a second run. "
                "Answer with the id of what was made, or send Idempotent-Replayed: true.");
        } else {
            step.pass(fill("The retry got HTTP %1 and the same %2.", retry.status,
                           counted(retry.body.size(), "byte")));
        }
    }

    void judgeOtherBody(const HttpResponse& first, const HttpResponse& answer) {
        CheckStep& step = m_run.step("other_body");
        if (skipsTurnedAway(step, answer)) {
            return;
        }
        if (isSuccess(answer)) {
            return step.fail(flaws::noFingerprint,
                             fill("It got HTTP %1 and %2 answer, where 422 was due.", answer.status,
                                  isSameAnswer(first, answer) ? "the first request's" : "a new"));
        }
        if (const HttpResponse alone = send(newKey(), m_otherBody); !isSuccess(alone)) {
            step.leaveUnchecked(
                fill("The other body gets HTTP %1 under a new key too. Give the check another "
                     "body that the endpoint accepts.",
                     alone.status));
        } else if (isRefusal(answer)) {
            step.pass(fill("It got HTTP %1, and was accepted under a key of its own.", answer.status));
        } else {
            step.fail(flaws::noFingerprint, fill("It got HTTP %1, where 422 was due.", answer.status));
        }
    }

    std::int64_t runsAmong(const Answers& answers) const {
        const auto successes = filtered(answers, [](const auto& each) { return each && isSuccess(*each); });
        if (!m_doRunsDiffer) {
            return std::ranges::count_if(successes,
                                         [](const auto& each) { return !isMarkedAsReplay(*each); });
        }
        return std::ssize(distinct(pluck(
            successes, [](const auto& each) { return std::pair(each->body, each->header("location")); })));
    }

    void judgeRaces() {
        CheckStep& step = m_run.step("race");
        QString doubt;
        for (int round = 1; round <= raceRounds; ++round) {
            m_run.progress(
                fill("Racing %1 requests with one key: round %2 of %3", racingCopies, round, raceRounds));
            const Moment startedAt = currentTime();
            const Answers answers = race(m_run, keyed(newKey(), m_body), racingCopies);
            const auto runs = runsAmong(answers);
            if (runs > 1 && currentTime() - startedAt >= m_life) {
                return step.leaveUnchecked(
                    "A race outlasted its key, which may rightly have run again. Give keys a longer life.");
            }
            if (runs > 1) {
                return step.fail(flaws::checkThenInsert,
                                 fill("Of %1 requests with one key, %2 ran.", racingCopies, runs));
            }
            // Where the key's column is unique, the second run shows as a failed insert.
            if (std::ranges::any_of(answers, [](const auto& each) { return each && each->status == 500; })) {
                return step.fail(
                    flaws::checkThenInsert,
                    fill("The requests got %1. One that lost the race failed, perhaps after doing "
                         "its work.",
                         answersText(answers)));
            }
            if (runs == 0 || std::ranges::any_of(
                                 answers, [](const auto& each) { return !each || wasTurnedAway(*each); })) {
                doubt = answersText(answers);
            }
        }
        if (doubt.isEmpty()) {
            step.pass(fill("In each of %1 races, one request ran.", raceRounds));
        } else {
            step.leaveUnchecked(
                fill("One race got %1, which does not show how many ran. Lift the shop's rate "
                     "limit, and use a request that can be made again under a new key.",
                     doubt));
        }
    }

    void judgeExpiry() {
        CheckStep& step = m_run.step("expiry");

        if (m_life > longestKeyLifeToAwait) {
            return step.leaveUnchecked(fill("A key life of %1 is too long to wait for. Set staging's to %2 "
                                            "or less, and give the check that life.",
                                            durationText(m_life), durationText(longestKeyLifeToAwait)));
        }
        m_run.progress(fill("Waiting %1 for a key to expire", durationText(m_life)));
        const QByteArray key = newKey();
        const Moment sentAt = currentTime();
        const HttpResponse first = send(key, m_body);
        m_run.session.cancellation().sleep(m_life / 2);
        const HttpResponse midway = send(key, m_body);
        const bool wasInTime = currentTime() - sentAt < m_life;
        // A whole life more, since some stores renew a key whenever it is used.
        m_run.session.cancellation().sleep(m_life + expiryMargin);
        const HttpResponse late = send(key, m_body);
        if (!isSuccess(first) || wasTurnedAway(midway) || wasTurnedAway(late)) {
            step.leaveUnchecked(
                fill("The requests got %1. Check again.", answersText({first, midway, late})));
        } else if (wasInTime && !isReplayOf(first, midway)) {
            step.fail(flaws::expiresEarly,
                      fill("Halfway through a life of %1, a retry did not get the first answer.",
                           durationText(m_life)));
        } else if (!isSuccess(late) || isReplayOf(first, late)) {
            step.fail(flaws::neverExpires,
                      fill("After its life of %1, the key got HTTP %2 and did not run as new.",
                           durationText(m_life), late.status));
        } else {
            step.pass(fill("After its life of %1, the key ran as new.", durationText(m_life)));
        }
    }

    CheckRun& m_run;
    const QByteArray m_body = m_run.request.body.value_or(defaultBody);
    const QByteArray m_otherBody = m_run.request.otherBody.value_or(changedBody(m_body));
    const Duration m_life =
        m_run.request.keyLife.value_or(keyLifeOf(m_run.session.profile(), m_run.request.url.path()));
    bool m_doRunsDiffer = false; ///< Each run of the handler gives another answer.
    bool m_marksReplays = false;
};

} // namespace

void checkKeys(CheckRun& run) {
    run.aimAt(run.request.url);
    KeysCheck(run).perform();
}

} // namespace chargeonce
