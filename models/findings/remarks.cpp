#include "models/findings/remarks.h"

#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/session/session.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::array remarkActions{"dismiss", "reopen", "note"};
constexpr QLatin1String subjectPrefix("alert ");

bool isRemark(const AuditEntry& entry) {
    return contains(remarkActions, entry.intent.action);
}

QString dismissalText(Session& session, const Alert& alert) {
    const auto dismissals =
        filtered(session.audit().about({auditSubjectOf(alert.id)}),
                 [](const AuditEntry& entry) { return entry.intent.action == u"dismiss"; });
    const QString how = dismissals.empty()
                            ? "Someone dismissed this."
                            : fill("%1 dismissed this on %2: “%3”.", dismissals.back().actor.osUser,
                                   dayText(dismissals.back().at, session.profile().timezone),
                                   dismissals.back().intent.reason);
    return fill("%1 Reopen %2 before any refund.", how, auditSubjectOf(alert.id));
}

std::vector<Alert> dismissedAlerts(Session& session, const std::vector<OrderId>& orders,
                                   const std::vector<Reference>& references) {
    return filtered(session.alerts().naming(orders, references),
                    [](const Alert& alert) { return alert.state == AlertState::Dismissed; });
}

} // namespace

QString auditSubjectOf(AlertId id) {
    return subjectPrefix + toText(static_cast<std::int64_t>(id));
}

std::vector<AlertRemark> remarksOn(Session& session, const Evidence& evidence) {
    const auto references = distinct(pluck(evidence.charges, &Charge::reference));
    // A closed alert is found only by its anchor: an order, an order with a currency, or a charge.
    QStringList anchors = toTexts(pluck(evidence.charges, &Charge::id));
    for (const Order& order : evidence.orders) {
        anchors.append(
            {order.id.text(), fill("%1 %2", order.id, order.total.value_or(Money()).currency.code())});
    }
    auto alerts = session.alerts().naming({}, references);
    append(alerts, session.alerts().anchoredAt(anchors));
    std::map<QString, std::vector<Reference>> charges;
    for (const Alert& alert : alerts) {
        const auto shared = filtered(alert.finding.references, [&](const Reference& each) {
            return std::ranges::binary_search(references, each);
        });
        if (!shared.empty()) {
            charges[auditSubjectOf(alert.id)] = shared;
        }
    }
    return pluck(
        filtered(session.audit().about(toTexts(charges | std::views::keys)), isRemark),
        [&](const AuditEntry& entry) { return AlertRemark{entry, charges.at(entry.intent.subject)}; });
}

std::vector<AlertRemark> allRemarks(Session& session) {
    std::vector<AlertRemark> remarks;
    for (const char* action : remarkActions) {
        for (const AuditEntry& entry : everyRow([&](const PageRequest& request) {
                 return session.audit().list({.action = action}, request);
             })) {
            const AlertId id{entry.intent.subject.mid(subjectPrefix.size()).toLongLong()};
            if (const auto alert = session.alerts().find(id)) {
                remarks.push_back({entry, alert->finding.references});
            }
        }
    }
    std::ranges::sort(remarks, {}, [](const AlertRemark& remark) { return remark.entry.id; });
    return remarks;
}

bool blocksRefund(const Alert& alert) {
    using enum FindingKind;
    return alert.state == AlertState::Dismissed &&
           contains(std::array{DuplicateCharge, PossibleDuplicate, PaidButCancelled, OrphanPayment,
                               AmountMismatch},
                    alert.finding.kind);
}

QString dismissalOf(Session& session, const Reference& charge) {
    const auto alerts = filtered(session.alerts().naming({}, {charge}), blocksRefund);
    return alerts.empty() ? QString() : dismissalText(session, alerts.front());
}

void applyDismissals(Session& session, std::vector<Finding>& findings) {
    for (Finding& finding : findings) {
        for (const Alert& alert : dismissedAlerts(session, finding.orderIds, finding.references)) {
            if (alert.finding.kind != finding.kind || alert.finding.anchor != finding.anchor ||
                hasNewEvidence(finding, alert.finding)) {
                continue;
            }
            Advice& advice = finding.advice;
            finding.owedMinor = 0;
            advice.verdict.remove(fill(" %1 is owed.", finding.amount)).append(" The alert was dismissed.");
            advice.nextStep = dismissalText(session, alert);
            advice.action = NextAction::None;
        }
        if (finding.advice.action == NextAction::Refund) {
            if (const QString dismissal = dismissalOf(session, finding.advice.reference);
                !dismissal.isEmpty()) {
                // Part of it may have been paid back another way, so no sum is promised.
                finding.owedMinor = 0;
                finding.advice.verdict.remove(fill(" %1 is owed.", finding.amount));
                finding.advice.nextStep = dismissal;
                finding.advice.action = NextAction::None;
            }
        }
    }
}

} // namespace chargeonce
