#include "app/cli/report.h"

#include <QJsonDocument>

namespace chargeonce::cli {
namespace {

QString codeOf(FailureKind kind) {
    switch (kind) {
    case FailureKind::Invalid:
        return "invalid";
    case FailureKind::Refused:
        return "refused";
    case FailureKind::Busy:
        return "busy";
    case FailureKind::Unreachable:
        return "unreachable";
    case FailureKind::OutcomeUnknown:
        return "outcome_unknown";
    case FailureKind::Cancelled:
        break;
    }
    return "cancelled";
}

ExitStatus exitStatusOf(FailureKind kind) {
    if (kind == FailureKind::Refused || kind == FailureKind::Busy) {
        return ExitStatus::NeedsAttention;
    }
    return kind == FailureKind::Invalid ? ExitStatus::BadUsage : ExitStatus::NotKnown;
}

} // namespace

void Report::fail(const Failure& cause) {
    failure = cause;
    status = exitStatusOf(cause.kind());
}

void Report::needsAttentionIf(bool condition) {
    if (condition && status == ExitStatus::Done) {
        status = ExitStatus::NeedsAttention;
    }
}

void Report::notKnownIf(bool condition) {
    if (condition && status == ExitStatus::Done) {
        status = ExitStatus::NotKnown;
    }
}

void Report::listNotChecked(const QStringList& gaps, const QStringList& notes) {
    text.list("Not checked:", gaps);
    text.list("Outside the check:", notes);
}

void Report::print(bool asJson) const {
    QJsonObject whole = json;
    if (failure) {
        whole["error"] = QJsonObject{{"kind", codeOf(failure->kind())}, {"message", failure->message()}};
    }
    if (!asJson) {
        printOutput(text.text().toUtf8());
    } else if (!whole.isEmpty()) {
        printOutput(QJsonDocument(whole).toJson());
    }
    if (failure) {
        printError(failure->message());
    }
}

} // namespace chargeonce::cli
