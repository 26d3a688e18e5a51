#include "models/core/collections.h"
#include "models/session/session.h"
#include "models/settlements/settlement_store.h"

namespace chargeonce {
namespace {

/// Whether the stored transactions can stand. Those that did not add up may have been read mid-change.
bool isCopied(const SettlementStore::Stored& stored, Settlement listed) {
    const Payout& payout = stored.payout;
    listed.status = payout.settlement.status;
    return stored.hasAllCharges && listed.hasTotals && listed == payout.settlement &&
           payout.difference().minor == 0 &&
           (payout.splitShares || (payout.gross == listed.processed && payout.fees == listed.fees));
}

void copyPayout(PaystackClient& client, SettlementStore& store, const Settlement& settlement) {
    store.begin(settlement);
    const auto read = attempt([&] {
        client.readSettledCharges(settlement.id, [&](const std::vector<Charge>& charges) {
            store.addCharges(settlement.id, charges);
        });
    });
    // A payout that is still being computed may have no list yet.
    if (!read && (settlement.hasTotals || read.error().kind() != FailureKind::Refused)) {
        throw Failure(read.error());
    }
    store.finish(settlement.id);
}

void copySettlements(Session& session, Moment since, const Progress& progress) {
    SettlementStore store(session.workspace());
    PaystackClient& client = session.backgroundPaystack();
    const Moment askedAt = currentTime();
    // The list is a row a day, so all that was ever copied is kept current.
    const auto copied = store.coverage();
    const Moment from = copied ? std::min(copied->from, since) : since;
    progress("Asking Paystack for settlements");
    const auto listed = filtered(client.listSettlements(from), [from](const Settlement& settlement) {
        return settlement.settledAt >= from;
    });

    std::map<SettlementId, SettlementStore::Stored> known;
    for (SettlementStore::Stored& stored : store.since(from)) {
        const SettlementId id = stored.payout.settlement.id;
        if (contains(listed, id, &Settlement::id)) {
            known.emplace(id, std::move(stored));
        } else {
            store.remove(id);
        }
    }
    int place = 0;
    for (const Settlement& settlement : listed) {
        ++place;
        const auto stored = known.find(settlement.id);
        if (stored == known.end() || !isCopied(stored->second, settlement)) {
            progress(fill("Copying settlement %1 of %2", place, listed.size()));
            copyPayout(client, store, settlement);
        } else if (stored->second.payout.settlement.status != settlement.status) {
            store.setStatus(settlement);
        }
    }
    store.setCoverage({from, askedAt});
}

} // namespace

void syncSettlements(Session& session, Period period, const Progress& progress) {
    const auto copied = attempt([&] { copySettlements(session, period.from - payoutDateSlack, progress); });
    if (!copied && copied.error().kind() != FailureKind::Refused) {
        throw Failure(copied.error());
    }
    SettlementStore(session.workspace()).setDenial(copied ? QString() : copied.error().message());
}

} // namespace chargeonce
