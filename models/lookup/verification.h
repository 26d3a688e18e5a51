#pragma once

#include "models/domain/evidence.h"
#include "models/domain/finding.h"

namespace chargeonce {

class Session;

struct ComparedField {
    QString label;
    QString atPaystack;
    QString inShop;
    bool differs = false;
};

enum class Agreement { Agrees, Differs, Unknown, NotChecked };
constexpr auto namesOf(Agreement /*tag*/) {
    return std::to_array<EnumName<Agreement>>({{Agreement::Agrees, "agrees", "Agrees"},
                                               {Agreement::Differs, "differs", "Differs"},
                                               {Agreement::Unknown, "unknown", "Unknown reference"},
                                               {Agreement::NotChecked, "not_checked", "Not fully checked"}});
}

struct Verification {
    Reference reference;
    Agreement agreement = Agreement::NotChecked;
    QString summary;
    std::optional<Charge> charge;
    std::vector<Order> orders;
    std::vector<ComparedField> fields;
    std::vector<Finding> findings; ///< Worst first, each with its next step.
    QByteArray json;               ///< Paystack's record, masked.
};

/// Asks Paystack and the shop now. Throws if either cannot be read.
Verification verifyReference(Session& session, const Reference& reference);

constexpr std::int64_t mostVerifiedReferences = 1000;
/// Splits a pasted list, dropping repeats. Throws an `Invalid` failure past `limit` references.
std::vector<Reference> splitReferences(const QString& pasted, std::int64_t limit = mostVerifiedReferences);

} // namespace chargeonce
