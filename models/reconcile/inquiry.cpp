#include "models/reconcile/inquiry.h"

#include "models/core/collections.h"
#include "models/findings/open_questions.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/shop/recheck_queue.h"

namespace chargeonce {
namespace {

/// The next review goes on with the rest.
constexpr std::size_t mostAsked = 2000;

} // namespace

bool Inquiry::ask(const Doubts& doubts) {
    const std::int64_t revision = m_session.charges().latestRevision();
    const std::size_t askedBefore = m_references.size();
    std::vector<Reference> unverified = unasked(doubts.toVerify);
    confirm(unverified);
    unverified.resize(m_references.size() - askedBefore);
    const bool hasVerified = !unverified.empty();
    if (hasVerified) {
        // The alerts hear of it too.
        RecheckQueue(m_session.mirror()).add({.references = std::move(unverified)});
    }
    fetch(doubts.toFetch);
    noteOldOrders(m_session.mirror(), doubts.oldOrders);
    searchOldOrders(m_session, static_cast<int>(mostAsked));
    confirm(dueForRefresh(doubts));
    return hasVerified || m_session.charges().latestRevision() != revision;
}

std::int64_t Inquiry::unrefreshed(const Doubts& doubts) const {
    return std::ssize(unasked(doubts.toRefresh));
}

std::vector<Reference> Inquiry::unasked(const std::vector<Reference>& references) const {
    return filtered(references, [this](const Reference& each) { return !m_references.contains(each); });
}

/// The oldest answers first, so that reviews take turns over more than one can ask.
std::vector<Reference> Inquiry::dueForRefresh(const Doubts& doubts) const {
    std::vector<Reference> references = unasked(doubts.toRefresh);
    std::ranges::stable_sort(references, {}, [&](const Reference& reference) {
        const auto answer = doubts.verifiedAt.find(reference);
        return answer == doubts.verifiedAt.end() ? Moment() : answer->second;
    });
    return references;
}

bool Inquiry::takeTurn() {
    const std::size_t asked = m_references.size() + m_ids.size();
    if (asked < mostAsked) {
        m_progress(fill("Asking Paystack about single payments: %1 so far", asked));
    }
    return asked < mostAsked;
}

void Inquiry::confirm(const std::vector<Reference>& references) {
    for (const Reference& reference : references) {
        if (takeTurn()) {
            Sync(m_session, m_session.backgroundPaystack()).confirm(reference);
            m_references.insert(reference);
        }
    }
}

void Inquiry::fetch(const std::vector<TransactionId>& ids) {
    for (const TransactionId id : ids) {
        if (m_ids.contains(id) || !takeTurn()) {
            continue;
        }
        m_ids.insert(id);
        PaystackClient& client = m_session.backgroundPaystack();
        const Moment askedAt = currentTime();
        if (const auto found = client.fetch(id)) {
            Sync(m_session, client).saveWithReturns({found->charge}, askedAt);
        }
    }
}

} // namespace chargeonce
