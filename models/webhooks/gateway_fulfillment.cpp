#include "models/webhooks/gateway_fulfillment.h"

#include "models/core/isolated.h"
#include "models/findings/scanner.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/known_returns.h"

namespace chargeonce {
namespace {

/// `charges` are sorted by id.
const Charge* findCharge(const std::vector<Charge>& charges, TransactionId id) {
    const auto found = std::ranges::lower_bound(charges, id, {}, &Charge::id);
    return found != charges.end() && found->id == id ? &*found : nullptr;
}

std::vector<Charge> storedCopies(ChargeStore store, const std::vector<Charge>& charges) {
    return distinct(store.byId(pluck(charges, &Charge::id)), &Charge::id);
}

/// A webhook's body shows the charge as it was when paid, which may be days ago.
void addStoredReturns(ChargeStore& store, std::vector<Charge>& charges, const std::vector<Charge>& stored) {
    auto bare = distinct(
        filtered(charges, [](const Charge& each) { return each.refunds.empty() && each.disputes.empty(); }),
        &Charge::id);
    store.attachReturns(bare);
    for (Charge& charge : charges) {
        if (const Charge* attached = findCharge(bare, charge.id)) {
            charge = *attached;
        }
        const Charge* old = findCharge(stored, charge.id);
        const bool hasRefundFailed =
            !charge.refunds.empty() && charge.status == u"success" && charge.returned().minor == 0;
        if (old != nullptr && old->tookMoney() && old->status != u"success" && !hasRefundFailed) {
            charge.status = old->status;
        }
    }
}

Evidence evidenceAround(Session& session, Workspace workspace, std::vector<Charge> charges,
                        const std::vector<Charge>& stored) {
    ChargeStore store(workspace, session.matcher());
    addStoredReturns(store, charges, stored);
    Gatherer gatherer(session.shop(), store, session.matcher());
    gatherer.add(std::move(charges));
    Evidence evidence = std::move(gatherer.gatherTied());
    const auto notices = Inbox(workspace).returnsOf(pluck(evidence.charges, &Charge::reference));
    for (Charge& each : evidence.charges) {
        if (const auto found = notices.find(each.reference); found != notices.end()) {
            addNoticedReturns(each, found->second);
        }
    }
    return evidence;
}

/// The order's other payments count too, and with no console running nothing else would store them.
Evidence storeAndGather(Session& session, const std::vector<Charge>& charges) {
    const std::vector<Charge> stored = storedCopies(session.charges(), charges);
    session.charges().save(filtered(charges,
                                    [&](const Charge& charge) {
                                        const Charge* old = findCharge(stored, charge.id);
                                        return old == nullptr || !old->tookMoney();
                                    }),
                           currentTime());
    return evidenceAround(session, session.workspace(), charges, stored);
}

/// For use under the orders' locks: a refund or a dispute may have come while we waited for them.
bool wouldGatherTheSame(Session& session, const std::vector<Charge>& charges, const Evidence& evidence) {
    // Behind a pooler, a second connection might wait for ever for the one that we hold.
    const Workspace workspace =
        session.profile().isInstalled ? Workspace(session.shop().connection()) : session.workspace();
    const Evidence now =
        evidenceAround(session, workspace, charges, storedCopies({workspace, session.matcher()}, charges));
    return distinct(now.charges, &Charge::id) == distinct(evidence.charges, &Charge::id);
}

Eligibility judgeDisputed(Session& session, const Charge& charge, const Evidence& evidence) {
    const Eligibility otherwise = checkEligibility(charge.reference, &charge, evidence, traitsOf(session));
    return otherwise.outcome != RepairOutcome::Fulfilled
               ? otherwise
               : Eligibility{RepairOutcome::NotPaid, "The customer is disputing this charge, so a person "
                                                     "must decide. Re-run fulfillment to go ahead."};
}

std::vector<Eligibility> fulfillTogether(Session& session, std::span<const ReportedCharge> reported,
                                         IfLocked ifLocked) {
    const Mode mode = session.profile().paystack.mode;
    const auto isOfMode = [&](const Charge& charge) { return charge.isLive == (mode == Mode::Live); };
    const auto charges = filtered(pluck(reported, &ReportedCharge::charge), isOfMode);
    Evidence evidence = storeAndGather(session, charges);

    std::vector<Eligibility> results(reported.size());
    std::vector<ReportedCharge> undisputed;
    std::vector<Eligibility*> theirResults;
    for (auto result = results.begin(); const auto& [charge, json] : reported) {
        const auto current = std::ranges::find(evidence.charges, charge.id, &Charge::id);
        if (!isOfMode(charge)) {
            *result = {RepairOutcome::NotPaid, fill("This is a %1 charge, and the shop is in %2 mode.",
                                                    charge.isLive ? "live" : "test", codeOf(mode))};
        } else if (std::ranges::any_of(current->disputes, &Dispute::isOpen)) {
            *result = judgeDisputed(session, *current, evidence);
        } else {
            undisputed.push_back({*current, json});
            theirResults.push_back(&*result);
        }
        ++result;
    }
    if (!undisputed.empty()) {
        auto place = theirResults.begin();
        const auto isCurrent = [&](const Evidence& held) {
            return wouldGatherTheSame(session, charges, held);
        };
        for (Eligibility& result :
             fulfillLocked(session, undisputed, std::move(evidence), ifLocked, isCurrent)) {
            **place++ = std::move(result);
        }
    }
    return results;
}

} // namespace

Evidence evidenceAround(Session& session, const Charge& charge) {
    return evidenceAround(session, session.workspace(), {charge}, storedCopies(session.charges(), {charge}));
}

std::vector<Result<Eligibility>> fulfillUnattended(Session& session, std::span<const ReportedCharge> charges,
                                                   IfLocked ifLocked) {
    // SQLite has one lock for all orders, so there no half would fare better.
    const bool locksRows = session.shopConnection().dialect() != Dialect::Sqlite;
    auto results = isolatingFailures(
        charges,
        [&](std::span<const ReportedCharge> some) { return fulfillTogether(session, some, ifLocked); },
        [&](const Failure& failure) {
            return couldBeOneItem(failure) || (locksRows && failure.kind() == FailureKind::Busy);
        });
    for (Result<Eligibility>& result : results) {
        if (!result) {
            result = attempt([&] { return busyOrThrown(result.error()); });
        }
    }
    return results;
}

Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json) {
    const std::array one{ReportedCharge{charge, json}};
    const Result<Eligibility> result = fulfillUnattended(session, one, IfLocked::Wait).front();
    if (!result) {
        throw Failure(result.error());
    }
    return *result;
}

} // namespace chargeonce
