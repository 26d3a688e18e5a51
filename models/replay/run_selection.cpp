#include "models/replay/run_selection.h"

#include "models/cases/case_loader.h"
#include "models/core/every_row.h"
#include "models/paystack/sync.h"
#include "models/replay/endpoint_health.h"
#include "models/session/session.h"

#include <span>
#include <unordered_set>

namespace chargeonce {
namespace {

/// Asking about this many one by one is quicker than a sync.
constexpr std::size_t fewReferences = 20;
constexpr std::size_t batchSize = 500;
/// A checkout can be paid days after it was opened.
constexpr Duration checkoutLife = 72h;

void requireRunSize(std::size_t size) {
    if (size > maxRunItems) {
        throw Failure(FailureKind::Invalid, fill("A run takes up to %1. Choose a shorter period or list.",
                                                 counted(maxRunItems, "item")));
    }
}

void bringUpToDate(Session& session, const std::vector<Reference>& references, const Progress& progress) {
    if (references.size() <= fewReferences) {
        for (const Reference& reference : references) {
            Sync(session, session.paystack()).refresh(reference);
        }
        return;
    }
    Sync sync(session, session.backgroundPaystack(), progress);
    sync.run(defaultSyncPeriod(currentTime()));
    std::unordered_set<Reference> paid;
    for (const Charge& charge : session.charges().byReference(references)) {
        if (charge.tookMoney()) {
            paid.insert(charge.reference);
        }
    }
    std::size_t asked = 0;
    for (const Reference& reference : references) {
        if (!paid.contains(reference)) {
            progress(
                fill("Asking Paystack about reference %1 of %2", ++asked, references.size() - paid.size()));
            sync.refresh(reference);
        }
    }
}

void addEvents(Session& session, const std::vector<SentWebhook>& events, Selected& selected) {
    for (const SentWebhook& event : events) {
        if (!event.isPayment()) {
            selected.otherEvents.push_back(event);
        } else if (const auto stored = session.charges().byId({event.row}); !stored.empty()) {
            selected.payments.push_back(stored.front().reference);
        } else if (const auto fetched = session.backgroundPaystack().fetch(event.row)) {
            selected.payments.push_back(fetched->charge.reference);
        } else {
            selected.notChecked.append(
                fill("Event %1: Paystack does not know its transaction, %2.", event.id, event.row));
        }
    }
}

void addAlerts(Session& session, const RepairSelection& selection, Selected& selected) {
    const AlertFilter filter{.kind = selection.alertKind};
    for (const Alert& alert :
         everyRow([&](const PageRequest& request) { return session.alerts().list(filter, request); })) {
        const Finding& finding = alert.finding;
        if (!selection.period ||
            (finding.span.from < selection.period->to && finding.span.to >= selection.period->from)) {
            append(selected.payments, repairedThrough(finding));
        }
    }
}

/// Those paid in the period for which some order is not fulfilled.
void addUnfulfilled(Session& session, Period period, Selected& selected, const Progress& progress) {
    Sync(session, session.backgroundPaystack(), progress).run({period.from - checkoutLife, period.to});
    const Workspace workspace = session.workspace();
    const auto ids = workspace.connection().rows(
        workspace.sql(
            "SELECT id FROM @charges WHERE took_money = 1 AND coalesce(paid_at, created_at) >= ? AND "
            "coalesce(paid_at, created_at) < ? ORDER BY created_at, id"),
        {period.from, period.to}, [](const Row& row) { return static_cast<TransactionId>(row.integer(0)); });
    std::int64_t fulfilled = 0;
    std::int64_t untied = 0;
    for (std::size_t first = 0; first < ids.size(); first += batchSize) {
        progress(fill("Finding open orders: %1 of %2", first, counted(std::ssize(ids), "charge")));
        const auto batch = std::span(ids).subspan(first, std::min(batchSize, ids.size() - first));
        auto paid = session.charges().byId({batch.begin(), batch.end()});
        std::ranges::sort(paid, {}, &Charge::createdAt);
        const Case loaded = loadCase(session, OrdersFrom::Shop, {.charges = paid}, Reach::Tied);
        for (const Charge& charge : paid) {
            const Sale* sale = loaded.ties.saleOf(charge.reference);
            if (sale == nullptr) {
                ++untied;
            } else if (sale->ordersIn(OrderState::Fulfilled).size() == sale->orders.size()) {
                ++fulfilled;
            } else {
                selected.payments.push_back(charge.reference);
            }
        }
        requireRunSize(selected.payments.size());
    }
    if (fulfilled > 0) {
        selected.notes.append(fill("Left out, as already fulfilled: %1.", counted(fulfilled, "payment")));
    }
    if (untied > 0) {
        selected.notes.append(fill("Left out, as tied to no order: %1.", counted(untied, "payment")));
    }
}

void addUndelivered(Session& session, const RepairSelection& selection, Selected& selected) {
    const bool isEvery = selection.eventName == QLatin1String(everyEvent);
    const auto extract = attempt([&] {
        return listUndelivered(session, {selection.period, isEvery ? QString() : selection.eventName},
                               maxRunItems);
    });
    if (!extract && (!isEvery || extract.error().kind() != FailureKind::Refused)) {
        throw Failure(extract.error());
    }
    if (!extract) {
        selected.notChecked.append("Events other than payments. " + extract.error().message());
        return;
    }
    requireRunSize(extract->isComplete ? extract->events.size() : maxRunItems + 1);
    selected.otherEvents = filtered(extract->events, std::not_fn(&SentWebhook::isPayment));
    std::ranges::reverse(selected.otherEvents); // A refund's stages should arrive in order.
}

Period spanOf(const QString& text, const QTimeZone& zone) {
    if (const QDate day = QDate::fromString(text, "yyyy-MM-dd"); day.year() >= 2000) {
        return daysBetween(day, day, zone);
    }
    QDateTime time = QDateTime::fromString(QString(text).replace(' ', 'T'), Qt::ISODateWithMs);
    if (time.date().year() < 2000) {
        throw Failure(FailureKind::Invalid,
                      fill("\"%1\" is no day or time. Write it like 2027-01-31, or 2027-01-31 09:15.", text));
    }
    if (time.timeSpec() == Qt::LocalTime) {
        time.setTimeZone(zone);
    }
    return {toMoment(time), toMoment(time)};
}

} // namespace

Period readPeriod(const QString& from, const QString& to, const QTimeZone& zone) {
    const Period period{spanOf(from.trimmed(), zone).from,
                        to.trimmed().isEmpty() ? currentTime() : spanOf(to.trimmed(), zone).to};
    if (period.from >= std::min(period.to, currentTime())) {
        throw Failure(FailureKind::Invalid, "A period must start in the past, and before it ends.");
    }
    return period;
}

QString periodBoundText(Moment moment, const QTimeZone& zone) {
    return toDateTime(moment, zone).toString(u"yyyy-MM-dd HH:mm");
}

std::vector<Reference> repairedThrough(const Finding& finding) {
    const NextAction action = finding.advice.action;
    return action == NextAction::Replay || action == NextAction::Fulfill
               ? std::vector{finding.advice.reference}
               : finding.references;
}

Selected resolveSelection(Session& session, const RepairSelection& selection, const Progress& progress) {
    const QTimeZone& zone = session.profile().timezone;
    const QString during = selection.period ? fill(" from %1 to %2", localText(selection.period->from, zone),
                                                   localText(selection.period->to, zone))
                                            : QString();
    Selected selected{.payments = selection.references};
    if (!selection.references.empty() || !selection.events.empty()) {
        addEvents(session, selection.events, selected);
        selected.description =
            "A list of " + counted(std::ssize(selection.references) + std::ssize(selection.events), "item");
    } else if (selection.alertKind) {
        addAlerts(session, selection, selected);
        selected.description = fill("“%1” alerts%2", labelOf(*selection.alertKind), during);
    } else if (selection.period) {
        const bool isPayments = selection.eventName == QLatin1String(paymentEvent);
        const bool isEvery = selection.eventName == QLatin1String(everyEvent);
        if (isPayments || isEvery) {
            addUnfulfilled(session, *selection.period, selected, progress);
        }
        if (!isPayments) {
            addUndelivered(session, selection, selected);
        }
        selected.description = (isPayments ? "Payments" : isEvery ? "Events" : selection.eventName) + during;
        requireRunSize(selected.payments.size() + selected.otherEvents.size());
        return selected;
    } else {
        throw Failure(FailureKind::Invalid,
                      "Nothing is chosen. Name a period, a kind of alert or some references.");
    }
    std::unordered_set<Reference> seen;
    std::erase_if(selected.payments, [&](const Reference& reference) {
        return reference.isEmpty() || !seen.insert(reference).second;
    });
    requireRunSize(selected.payments.size() + selected.otherEvents.size());
    bringUpToDate(session, selected.payments, progress);
    return selected;
}

} // namespace chargeonce
