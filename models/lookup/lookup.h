#pragma once

#include "models/core/failure.h"
#include "models/core/progress.h"
#include "models/domain/finding.h"
#include "models/domain/verdict.h"
#include "models/lookup/timeline.h"

namespace chargeonce {

class Session;

enum class LookupDepth {
    Stored, ///< Our copy of Paystack only: instant, and never says "charged once".
    Live,   ///< Also asks Paystack for the customer's history.
};

struct LookupResult {
    Verdict verdict;
    std::vector<Email> customers;  ///< More than one if the text fits several; the verdict then says so.
    std::vector<Finding> findings; ///< Worst first, each with its next step.
    Evidence evidence;
    std::vector<TimelineEvent> timeline;
    QString coverage; ///< What the verdict rests on, in a sentence.
    QStringList notChecked;
    std::optional<Failure> paystackFailure; ///< The result then rests on our copy.
};

/// `text` is a reference, an order id, an e-mail address, a transaction id, or a card's last four digits
/// with an amount ("4081 5,000").
LookupResult lookUp(Session& session, const QString& text, LookupDepth depth,
                    const Progress& progress = ignoreProgress);

} // namespace chargeonce
