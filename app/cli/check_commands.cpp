#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/checks/junit.h"
#include "models/core/platform.h"
#include "models/profile/profile_keys.h"

#include <QFile>

namespace chargeonce::cli {
namespace {

std::optional<QByteArray> fileNamedBy(const Invocation& call, const QString& option) {
    constexpr qint64 mostBytes = 1'000'000;
    if (!call.has(option)) {
        return std::nullopt;
    }
    QFile file(call.value(option));
    // The value is not repeated: someone may have written the header itself there.
    if (!file.open(QFile::ReadOnly)) {
        rejectUsage(fill("--%1 takes the name of a file, and this one cannot be read: %2.", option,
                         file.errorString()));
    }
    QByteArray bytes = file.read(mostBytes + 1);
    if (bytes.size() > mostBytes) {
        rejectUsage(fill("The file for --%1 is over 1 MB. Give a smaller one.", option));
    }
    return bytes;
}

std::optional<Duration> durationNamedBy(const Invocation& call, const QString& option) {
    return call.has(option) ? std::optional(parseDuration(call.value(option), "--" + option)) : std::nullopt;
}

CheckRequest requestOf(const Invocation& call, CheckKind kind) {
    if (kind == CheckKind::Webhook && call.value("reference").isEmpty()) {
        rejectUsage("Add --reference, with the reference of a paid test charge whose order is open.");
    }
    if ((kind == CheckKind::Keys || kind == CheckKind::Checkout) && call.value("url").isEmpty()) {
        rejectUsage("Add --url, with the address of the endpoint on staging.");
    }
    return {.kind = kind,
            .url = QUrl(call.value("url")),
            .reference = Reference(call.value("reference")),
            .order = OrderId(call.value("order")),
            .body = fileNamedBy(call, "body"),
            .otherBody = fileNamedBy(call, "other-body"),
            .headers = Secret(fileNamedBy(call, "headers").value_or("") + '\n' +
                              qgetenv("CHARGEONCE_CHECK_HEADERS")),
            .keyLife = durationNamedBy(call, "key-life"),
            .effectWait = durationNamedBy(call, "wait").value_or(CheckRequest().effectWait)};
}

QJsonObject jsonOf(const CheckReport& result) {
    QJsonArray steps;
    QJsonArray flaws;
    QJsonArray notChecked;
    for (const CheckStep& step : result.steps) {
        const Flaw flaw = step.flaw.value_or(Flaw{});
        steps.append(QJsonObject{{"step", step.code},
                                 {"title", step.title},
                                 {"outcome", codeOf(step.outcome)},
                                 {"observed", step.observed},
                                 {"flaw", toJson(toText(flaw.code))},
                                 {"harm", toJson(toText(flaw.harm))},
                                 {"fix", toJson(toText(flaw.fix))}});
        if (step.flaw && !flaws.contains(flaw.code)) {
            flaws.append(flaw.code);
        } else if (step.outcome == CheckOutcome::NotChecked) {
            notChecked.append(step.code);
        }
    }
    return {{"check", codeOf(result.kind)},
            {"target", toJson(result.target)},
            {"outcome", codeOf(result.outcome())},
            {"verdict", result.verdict()},
            {"flaws", flaws},
            {"not_checked", notChecked},
            {"steps", steps}};
}

void print(const CheckReport& result, Printout& text) {
    text.line(result.verdict());
    text.line(fill("%1: %2.", result.target, result.tally()));
    for (const CheckStep& step : result.steps) {
        text.gap();
        text.line(fill("%1: %2", labelOf(step.outcome), step.title));
        text.line(step.observed, 2);
        if (step.flaw) {
            text.line(fill("Flaw: %1 (%2).", step.flaw->name, step.flaw->code), 2);
            text.line(fill("Harm: %1", step.flaw->harm), 2);
            text.line(fill("Fix:  %1", step.flaw->fix), 2);
        }
    }
}

void check(CheckKind kind, Invocation& call, Report& report) {
    const auto save = [&](const CheckReport& result) {
        if (call.has("junit")) {
            writePrivateFile(call.value("junit"), junitXml(result));
        }
    };
    // A bad path then costs no order, and a run that is killed leaves no earlier run's pass behind.
    CheckReport result = plannedCheck(kind);
    save(result);
    const auto ran = attempt([&] {
        const CheckRequest request = requestOf(call, kind);
        result = runCheck(call.session(), request, call.progress());
    });
    if (!ran) {
        result.failure = ran.error();
    }
    report.json = jsonOf(result);
    if (!result.failure || result.count(CheckOutcome::NotChecked) < std::ssize(result.steps)) {
        print(result, report.text);
    }
    if (result.failure) {
        report.fail(*result.failure);
    } else if (result.outcome() == CheckOutcome::NotChecked) {
        report.status = ExitStatus::NotKnown;
    }
    if (result.outcome() == CheckOutcome::Failed) {
        report.status = ExitStatus::NeedsAttention;
    }
    save(result);
}

} // namespace

void runCheckWebhook(Invocation& call, Report& report) {
    check(CheckKind::Webhook, call, report);
}

void runCheckKeys(Invocation& call, Report& report) {
    check(CheckKind::Keys, call, report);
}

void runCheckCheckout(Invocation& call, Report& report) {
    check(CheckKind::Checkout, call, report);
}

void runCheckSchema(Invocation& call, Report& report) {
    check(CheckKind::Schema, call, report);
}

} // namespace chargeonce::cli
