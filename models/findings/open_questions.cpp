#include "models/findings/open_questions.h"

#include "models/core/collections.h"
#include "models/lookup/listed_charges.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/shop/recheck_queue.h"
#include "models/workspace/sync_state.h"

#include <QSet>

namespace chargeonce {
namespace {

constexpr auto plansNote = "unknown_plans";
constexpr auto oldOrdersNote = "old_orders";
constexpr auto searchedNote = "searched_orders";

void unnote(Mirror& mirror, const char* name, const QString& line) {
    QStringList left = noted(mirror, name);
    left.removeAll(line);
    setNoted(mirror, name, left);
}

int confirmUnpaidOrders(Session& session, int limit, const Progress& progress) {
    RecheckQueue queue(session.mirror());
    const auto references = queue.unconfirmed(limit);
    int done = 0;
    for (const Reference& reference : references) {
        progress(fill("Verifying references that our copy shows no payment for: %1 of %2", ++done,
                      references.size()));
        Sync(session, session.backgroundPaystack()).confirm(reference);
        queue.add({.references = {reference}});
    }
    return done;
}

int learnPlans(Session& session, int limit) {
    const QStringList renewals = noted(session.mirror(), plansNote).mid(0, limit);
    for (const QString& renewal : renewals) {
        const Moment askedAt = currentTime();
        if (auto verified = session.backgroundPaystack().verify(Reference(renewal))) {
            // It is on some plan, and is not asked about again if Paystack does not say which.
            verified->charge.hasPlan = true;
            Sync(session, session.backgroundPaystack()).saveWithReturns({verified->charge}, askedAt);
        }
        unnote(session.mirror(), plansNote, renewal);
    }
    return static_cast<int>(renewals.size());
}

} // namespace

QStringList noted(Mirror& mirror, const char* name) {
    return mirror.note(name).value_or("").split('\n', Qt::SkipEmptyParts);
}

void setNoted(Mirror& mirror, const char* name, QStringList lines) {
    lines.removeDuplicates();
    mirror.setNote(name, lines.join('\n'));
}

void noteUnknownPlans(Mirror& mirror, const std::vector<Reference>& renewals) {
    if (!renewals.empty()) {
        setNoted(mirror, plansNote, noted(mirror, plansNote) + toTexts(renewals));
    }
}

void noteOldOrders(Mirror& mirror, const std::vector<OrderId>& orders) {
    if (orders.empty()) {
        return;
    }
    const QStringList searched = noted(mirror, searchedNote);
    const QSet<QString> done(searched.begin(), searched.end());
    setNoted(mirror, oldOrdersNote,
             noted(mirror, oldOrdersNote) +
                 toTexts(filtered(orders, [&](const OrderId& id) { return !done.contains(id.text()); })));
}

qsizetype unsearchedOrderCount(Mirror& mirror) {
    return noted(mirror, oldOrdersNote).size();
}

int searchOldOrders(Session& session, int limit) {
    Mirror& mirror = session.mirror();
    const QStringList ids = noted(mirror, oldOrdersNote).mid(0, limit);
    const auto coverage = SyncState(session.workspace()).coverage();
    for (const QString& id : ids) {
        for (const Order& order : mirror.ordersById({OrderId(id)})) {
            // A sync may have reached back to it since.
            if (coverage.empty() || order.createdAt < coverage.back().from) {
                copyEarlierAttempts(session, session.backgroundPaystack(), order);
            }
        }
        setNoted(mirror, searchedNote, noted(mirror, searchedNote) << id);
        unnote(mirror, oldOrdersNote, id);
    }
    return static_cast<int>(ids.size());
}

int askOpenQuestions(Session& session, int limit, const Progress& progress) {
    const int verified = confirmUnpaidOrders(session, limit, progress);
    const int learned = learnPlans(session, limit);
    return verified + learned + searchOldOrders(session, limit);
}

} // namespace chargeonce
