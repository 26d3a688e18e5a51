#include "models/webhooks/gateway_fulfillment.h"

#include "models/cases/case_loader.h"
#include "models/core/isolated.h"
#include "models/session/session.h"
#include "models/webhooks/event_alerts.h"

#include <algorithm>
#include <array>
#include <span>

namespace chargeonce {
namespace {

/// The order's other payments count too, and with no console running nothing else would store them.
CaseSeeds store(ChargeStore copy, const std::vector<Charge>& charges) {
    const auto paid = distinct(pluck(
        filtered(copy.byId(pluck(charges, &Charge::id)), std::mem_fn(&Charge::tookMoney)), &Charge::id));
    CaseSeeds seeds;
    std::vector<Charge> news;
    for (const Charge& charge : charges) {
        // A webhook's body may be older than the copy. Returns come only from asking Paystack, and are newer.
        const bool isKnown = std::ranges::binary_search(paid, charge.id);
        const bool hasReturns = !charge.refunds.empty() || !charge.disputes.empty();
        if (!isKnown || hasReturns) {
            news.push_back(charge);
        }
        (isKnown || hasReturns ? seeds.reported : seeds.charges).push_back(charge);
    }
    copy.save(news, currentTime());
    // Reading back what was just stored would only cost time.
    seeds.charges = distinct(std::move(seeds.charges), &Charge::id);
    copy.attachReturns(seeds.charges);
    return seeds;
}

std::vector<Eligibility> fulfillTogether(Session& session, std::span<const ReportedCharge> reported,
                                         IfLocked ifLocked, const std::vector<OrderId>& orders) {
    const Mode mode = session.profile().paystack.mode;
    const auto isOfMode = [&](const ReportedCharge& each) {
        return each.charge.isLive == (mode == Mode::Live);
    };
    const auto ofMode = filtered(std::vector(reported.begin(), reported.end()), isOfMode);
    CaseSeeds seeds = store(session.charges(), pluck(ofMode, &ReportedCharge::charge));
    seeds.subjects.orders = orders;
    auto results = fulfillLocked(session, ofMode,
                                 loadCase(session, OrdersFrom::Shop, std::move(seeds), Reach::Tied).evidence,
                                 ifLocked, Oversight::Unattended);
    for (auto place = results.begin(); const ReportedCharge& each : reported) {
        if (!isOfMode(each)) {
            place = results.insert(
                place, {RepairOutcome::NotPaid, fill("This is a %1 charge, and the shop is in %2 mode.",
                                                     each.charge.isLive ? "live" : "test", codeOf(mode))});
        }
        ++place;
    }
    return results;
}

} // namespace

std::vector<Result<Eligibility>> fulfillUnattended(Session& session, std::span<const ReportedCharge> charges,
                                                   IfLocked ifLocked, const std::vector<OrderId>& orders) {
    // SQLite has one lock for all orders, so there no half would fare better.
    const bool locksRows = session.shopConnection().dialect() != Dialect::Sqlite;
    auto results = isolatingFailures(
        charges,
        [&](std::span<const ReportedCharge> some) {
            return fulfillTogether(session, some, ifLocked, orders);
        },
        [&](const Failure& failure) {
            return couldBeOneItem(failure) || (locksRows && failure.kind() == FailureKind::Busy);
        });
    for (Result<Eligibility>& result : results) {
        if (!result) {
            result = attempt([&] { return busyOrThrown(result.error()); });
        }
    }
    // The earlier parts of a payment were refused as too little. Should this fail, the upkeep closes them.
    if (std::ranges::any_of(results,
                            [](const auto& result) { return result && result->needed.size() > 1; })) {
        if (const auto closed = attempt([&] { closeSupersededRefusals(session); }); !closed) {
            qWarning("closing alerts: %s", qUtf8Printable(closed.error().message()));
        }
    }
    return results;
}

Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json,
                              const std::vector<OrderId>& orders) {
    const std::array one{ReportedCharge{charge, json}};
    const Result<Eligibility> result = fulfillUnattended(session, one, IfLocked::Wait, orders).front();
    if (!result) {
        throw Failure(result.error());
    }
    return *result;
}

} // namespace chargeonce
