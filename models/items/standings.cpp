#include "models/items/standings.h"

namespace chargeonce {

Tone toneOf(Severity severity) {
    switch (severity) {
    case Severity::Critical:
        return Tone::Danger;
    case Severity::High:
        return Tone::Warning;
    case Severity::Medium:
        return Tone::Info;
    default:
        return Tone::Neutral;
    }
}

Tone toneOf(AlertState state) {
    if (state == AlertState::Closed) {
        return Tone::Good;
    }
    return state == AlertState::New ? Tone::Info : Tone::Neutral;
}

Tone toneOf(OrderState state) {
    switch (state) {
    case OrderState::Fulfilled:
        return Tone::Good;
    case OrderState::Open:
        return Tone::Info;
    case OrderState::Unknown:
        return Tone::Warning;
    default:
        return Tone::Neutral;
    }
}

Tone toneOf(KeyState state) {
    switch (state) {
    case KeyState::Completed:
        return Tone::Good;
    case KeyState::Pending:
        return Tone::Info;
    case KeyState::Failed:
        return Tone::Danger;
    default:
        return Tone::Neutral;
    }
}

Tone toneOf(const Verdict& verdict) {
    if (verdict.hasOpenMatter && verdict.kind != VerdictKind::ChargedTwice) {
        return Tone::Warning;
    }
    switch (verdict.kind) {
    case VerdictKind::ChargedTwice:
        return Tone::Danger;
    case VerdictKind::CannotTell:
        return Tone::Warning;
    case VerdictKind::ChargedOnce:
    case VerdictKind::DuplicateRefunded:
        return Tone::Good;
    case VerdictKind::FailedAttempt:
    case VerdictKind::SeparateOrders:
        return Tone::Info;
    default:
        return Tone::Neutral;
    }
}

Tone toneOf(Agreement agreement) {
    if (agreement == Agreement::Agrees) {
        return Tone::Good;
    }
    return agreement == Agreement::Differs ? Tone::Danger : Tone::Warning;
}

Tone toneOf(RepairOutcome outcome) {
    if (isDone(outcome)) {
        return Tone::Good;
    }
    return outcome == RepairOutcome::Busy ? Tone::Warning : Tone::Danger;
}

Tone toneOf(WorkState state) {
    switch (state) {
    case WorkState::Waiting:
        return Tone::Info;
    case WorkState::Done:
        return Tone::Good;
    case WorkState::Refused:
        return Tone::Warning;
    case WorkState::Failed:
        break;
    }
    return Tone::Danger;
}

Standing standingOf(const InboxEvent& event) {
    if (event.progress.state == WorkState::Waiting && event.isForwarded) {
        return {"Forwarded", Tone::Info}; // The gateway still looks for its order.
    }
    if (event.progress.state != WorkState::Done) {
        return standingOf(event.progress.state);
    }
    if (event.handling == Handling::Keep) {
        return {"Stored", Tone::Neutral};
    }
    return {event.handling == Handling::Fulfill ? "Fulfilled" : "Forwarded", Tone::Good};
}

Standing deliveryStanding(WorkState state) {
    return state == WorkState::Done ? Standing{"Delivered", Tone::Good} : standingOf(state);
}

QString outcomeText(const QString& outcome) {
    const auto known = fromCode<RepairOutcome>(outcome);
    return known ? labelOf(*known) : outcome.left(1).toUpper() + outcome.mid(1);
}

Standing standingOf(const Charge& charge) {
    if (charge.holdsMoney()) {
        return {charge.statusLabel(), Tone::Good};
    }
    return {charge.statusLabel(), charge.isInFlight() ? Tone::Info : Tone::Neutral};
}

Standing standingOf(const SourceHealth& source, Moment now) {
    if (source.failure) {
        return {source.failure->kind() == FailureKind::Unreachable ? "Unreachable" : "Failing", Tone::Danger};
    }
    if (!source.readAt) {
        return {source.activity.isEmpty() ? "Waiting" : "Working", Tone::Info};
    }
    const QString age = now - *source.readAt < 10s ? "Just now" : durationText(now - *source.readAt) + " ago";
    return {age, source.isFresh(now) ? Tone::Good : Tone::Warning};
}

} // namespace chargeonce
