#pragma once

#include <QStringList>

namespace chargeonce {

struct MatchingSettings {
    /// {id} is the order's id, {n} any number and {time} a Unix time.
    QStringList referencePatterns{"order_{id}", "order_{id}_{n}", "{id}_{time}"};
    QStringList placeholderEmails;
    /// Wildcards for the references of other shops on the same Paystack account.
    QStringList ignoredReferences;

    friend bool operator==(const MatchingSettings&, const MatchingSettings&) = default;
};

} // namespace chargeonce
