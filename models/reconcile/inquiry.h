#pragma once

#include "models/core/progress.h"
#include "models/reconcile/classify.h"

namespace chargeonce {

class Session;

/// Puts a review's doubts to Paystack one by one, and none of them twice.
class Inquiry {
public:
    Inquiry(Session& session, const Progress& progress) : m_session(session), m_progress(progress) {}

    /// True if the answers can change the review.
    bool ask(const Doubts& doubts);
    /// How many of `Doubts::toRefresh` the limit on requests left as they were.
    std::int64_t unrefreshed(const Doubts& doubts) const;

private:
    std::vector<Reference> unasked(const std::vector<Reference>& references) const;
    std::vector<Reference> dueForRefresh(const Doubts& doubts) const;
    bool takeTurn();
    void confirm(const std::vector<Reference>& references);
    void fetch(const std::vector<TransactionId>& ids);

    Session& m_session;
    const Progress& m_progress;
    std::set<Reference> m_references;
    std::set<TransactionId> m_ids;
};

} // namespace chargeonce
