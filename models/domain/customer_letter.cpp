#include "models/domain/customer_letter.h"

#include "models/core/collections.h"

namespace chargeonce {

QString signedLetter(const VerdictBasis& basis, const QString& body) {
    const auto named = filtered(pointersTo(basis.evidence.charges),
                                [](const Charge* charge) { return !charge->customerName.isEmpty(); });
    const QString name =
        named.empty()
            ? ""
            : ' ' + std::ranges::max(named, {}, &Charge::happenedAt)->customerName.section(' ', 0, 0);
    return fill("Hello%1,\n\n%2\n\n%3", name, body, basis.shopName).trimmed();
}

QString fullLetter(const VerdictBasis& basis, QString body) {
    for (const Finding& debt :
         filtered(basis.findings, [](const Finding& each) { return each.owedMinor > 0; })) {
        const bool isDisputed = std::ranges::any_of(basis.evidence.charges, [&](const Charge& charge) {
            return charge.hasOpenDispute() && contains(debt.references, charge.reference);
        });
        body +=
            fill(isDisputed
                     ? "\n\nWe owe you %1 for %2. Your bank has opened a dispute about it, so we can refund "
                       "only what is left once that is settled."
                     : "\n\nWe owe you %1 for %2, and will refund it to the account that you paid from. A "
                       "refund can take up to 10 working days to show.",
                 Money{debt.owedMinor, debt.amount.currency}, ordersText(debt.orderIds));
    }
    for (const Finding& finding : basis.findings) {
        if (finding.kind == FindingKind::PaidNotFulfilled) {
            body += fill("\n\nYour payment for %1 reached us, but we have not completed it yet. We are "
                         "sorry, and are putting that right.",
                         ordersText(finding.orderIds));
        }
    }
    return signedLetter(basis, body);
}

} // namespace chargeonce
