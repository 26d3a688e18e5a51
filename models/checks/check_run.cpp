#include "models/checks/check_run.h"

#include "models/core/collections.h"
#include "models/core/platform.h"
#include "models/profile/profile_keys.h"
#include "models/replay/signed_post.h"
#include "models/session/session.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

QList<QByteArray> headerLines(const Secret& text) {
    static const QRegularExpression form(R"(\A[-!#$%&'*+.^_`|~0-9A-Za-z]+:[\t ]*[!-~][\t -~]*\z)");
    QList<QByteArray> headers;
    int number = 0;
    for (const QByteArray& written : text.reveal().split('\n')) {
        ++number;
        const QByteArray line = written.trimmed();
        if (line.isEmpty()) {
            continue;
        }
        if (!form.match(QString::fromLatin1(line)).hasMatch()) {
            throw Failure(FailureKind::Invalid,
                          fill("Line %1 of the headers is not a header. Write one a line, as Name: value, in "
                               "printable ASCII.",
                               number));
        }
        headers.append(line);
    }
    return headers;
}

} // namespace

CheckStep& CheckRun::step(const QString& code) {
    return *std::ranges::find(report.steps, code, &CheckStep::code);
}

void CheckRun::aimAt(const QUrl& url) {
    requireWebUrl(url, "The address to check");
    report.target = url.toDisplayString(QUrl::RemoveQuery | QUrl::RemoveFragment);
}

void CheckRun::beginChange(const QString& subject, const QString& before) {
    session.cancellation().check();
    // Testing an endpoint's keys needs no access to the shop's database.
    const Actor actor = attempt([&] { return session.actor(); }).value_or(Actor{osUserName()});
    auditEntry = session.audit().begin(
        actor, {"check " + codeOf(report.kind), subject, "Integration check of " + report.target, before});
}

HttpRequest CheckRun::post(const QByteArray& body) const {
    HttpRequest made{request.url, headerLines(request.headers), body};
    if (!hasHeader(made, "Content-Type")) {
        made.headers.append("Content-Type: application/json");
    }
    return made;
}

HttpResponse CheckRun::send(const HttpRequest& post) const {
    const auto response = attempt([&] { return HttpClient(session.cancellation()).send(post); });
    session.cancellation().check();
    if (!response) {
        throw Failure(response.error().kind(),
                      response.error().message() + " Check the address, and that the shop is running.");
    }
    return *response;
}

bool hasHeader(const HttpRequest& request, const QByteArray& name) {
    return std::ranges::any_of(request.headers, [&](const QByteArray& line) {
        return line.toLower().startsWith(name.toLower() + ':');
    });
}

Answers race(CheckRun& run, const HttpRequest& post, int copies) {
    Answers answers = pluck(postAtOnce(post, copies, run.session.cancellation()), &PostResult::response);
    run.session.cancellation().check();
    if (std::ranges::all_of(answers, [](const auto& answer) {
            return !answer && answer.error().kind() == FailureKind::Unreachable;
        })) {
        throw Failure(answers.front().error());
    }
    return answers;
}

QString answersText(const Answers& answers) {
    std::map<QString, int> counts;
    for (const auto& answer : answers) {
        ++counts[answer ? fill("HTTP %1", answer->status) : QString("no answer")];
    }
    QStringList parts;
    for (const auto& [answer, count] : counts) {
        parts.append(counts.size() == 1 ? answer : fill("%1 (%2)", answer, count));
    }
    return parts.join(", ");
}

} // namespace chargeonce
