#include "models/domain/decide_verdict.h"

#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/customer_letter.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

using Charges = std::vector<const Charge*>;
/// Within this, a customer reading a bank statement may take two lines for one purchase.
constexpr Duration confusable = std::chrono::days(7);
constexpr qsizetype mostInHeadline = 3;

class Decider {
public:
    explicit Decider(const VerdictBasis& basis)
        : m_basis(basis), m_charges(pointersTo(basis.evidence.charges)) {
        std::ranges::sort(m_charges, std::greater(),
                          [](const Charge* charge) { return std::pair(charge->happenedAt(), charge->id); });
    }

    Verdict decide() const {
        Verdict verdict = answer();
        addOpenMatters(verdict);
        return verdict;
    }

private:
    Verdict answer() const {
        if (const auto duplicate = duplicateToReport()) {
            return chargedTwice(*duplicate);
        }
        if (!m_basis.whyIncomplete.isEmpty()) {
            return cannotTell(m_basis.whyIncomplete);
        }
        if (m_charges.empty() && m_basis.evidence.orders.empty()) {
            return {VerdictKind::NothingFound,
                    "Nothing found.",
                    "No order and no Paystack payment match. The customer may have used another e-mail "
                    "address: ask "
                    "for the reference on their receipt, or the card's last four digits and the amount.",
                    {}};
        }
        if (const auto possible = possibleDuplicate()) {
            return *possible;
        }
        const Charge* payment = paymentInQuestion();
        if (const QString doubt = reasonToDoubt(payment); !doubt.isEmpty()) {
            return cannotTell(doubt);
        }
        if (const auto settled = settledDuplicate()) {
            return *settled;
        }
        return payment == nullptr ? notCharged() : explain(*payment);
    }

    const Sale* saleOf(const Charge& charge) const { return m_basis.ties.saleOf(charge.reference); }

    const Sale* askedSale() const {
        return m_basis.askedOrder.isEmpty() ? m_basis.ties.saleOf(m_basis.askedCharge)
                                            : m_basis.ties.saleOf(m_basis.askedOrder);
    }

    QString purchaseOf(const Charge& charge) const {
        const Sale* sale = saleOf(charge);
        if (sale != nullptr) {
            return ordersText(sale->orders);
        }
        return m_basis.ties.isRenewal(charge) ? "a subscription" : "this purchase";
    }

    QString describe(const Charge& charge) const {
        return fill("%1 on %2 (reference %3)", charge.amount, dayText(charge.happenedAt(), m_basis.zone),
                    charge.reference);
    }

    QString listed(const Charges& charges) const {
        return toTexts(pluck(charges,
                             [&](const Charge* charge) {
                                 return fill("- %1, for %2", describe(*charge), purchaseOf(*charge));
                             }))
            .join('\n');
    }

    static Money owed(const Finding& finding) { return {finding.owedMinor, finding.amount.currency}; }

    std::vector<Finding> debts() const {
        return filtered(m_basis.findings, [](const Finding& finding) { return finding.owedMinor > 0; });
    }

    QString letter(const QString& body) const { return fullLetter(m_basis, body); }

    Charges chargesOf(const Finding& finding) const {
        return filtered(
            m_charges, [&](const Charge* charge) { return contains(finding.references, charge->reference); });
    }

    bool holdsMoney(const Charge* charge) const {
        const Sale* sale = saleOf(*charge);
        return sale != nullptr ? sale->stillCredited(*charge).minor > 0 : charge->holdsMoney();
    }

    /// A question about the customer is about all of their findings.
    bool isInQuestion(const Finding& finding) const {
        return (m_basis.askedOrder.isEmpty() && m_basis.askedCharge.isEmpty()) ||
               contains(finding.orderIds, m_basis.askedOrder) ||
               contains(finding.references, m_basis.askedCharge) ||
               std::ranges::any_of(chargesOf(finding), [&](const Charge* charge) {
                   return askedSale() != nullptr && saleOf(*charge) == askedSale();
               });
    }

    /// What else is wrong, which must not hide behind a heading that says all is well.
    void addOpenMatters(Verdict& verdict) const {
        QStringList sentences;
        for (const Finding& debt :
             verdict.kind == VerdictKind::ChargedTwice ? std::vector<Finding>() : debts()) {
            sentences.append(fill("We owe the customer %1 for %2.", owed(debt), ordersText(debt.orderIds)));
        }
        for (const Sale& sale : m_basis.ties.sales) {
            const auto open = sale.ordersIn(OrderState::Open);
            if (!open.empty() && !sale.holding().empty()) {
                sentences.append(fill(coverOf(sale).isCovered()
                                          ? "The payment for %1 is in, and it is not fulfilled."
                                          : "The payment for %1 falls short.",
                                      ordersText(open)));
            }
        }
        for (const Charge* charge : filtered(m_charges, std::mem_fn(&Charge::hasOpenDispute))) {
            sentences.append(fill("The customer is disputing %1.", charge->reference));
        }
        for (const Finding& finding : m_basis.findings) {
            if (finding.kind == FindingKind::DuplicateRefund ||
                finding.kind == FindingKind::RefundedButFulfilled) {
                sentences.append(finding.advice.verdict);
            }
        }
        verdict.hasOpenMatter = !sentences.isEmpty() || !m_basis.findings.empty() ||
                                std::ranges::any_of(m_charges, [](const Charge* charge) {
                                    return std::ranges::any_of(charge->refunds, &Refund::needsMerchant);
                                });
        if (verdict.kind != VerdictKind::ChargedTwice && verdict.kind != VerdictKind::CannotTell) {
            verdict.headline = (QStringList{verdict.headline} + sentences.mid(0, mostInHeadline)).join(' ');
        }
    }

    std::optional<Verdict> possibleDuplicate() const {
        for (const Finding& finding : m_basis.findings) {
            if (finding.kind == FindingKind::PossibleDuplicate && isInQuestion(finding)) {
                Verdict verdict = cannotTell(finding.advice.cause + ' ' + finding.advice.nextStep);
                if (finding.severity == Severity::Low) {
                    verdict.headline = fill("Paid %1, and may have meant to pay once.",
                                            timesText(finding.references.size()));
                    verdict.reply = letter(
                        fill("We received these payments close together, each with its own order:\n\n%1"
                             "\n\nIf you did not mean to make all of them, tell us which orders you "
                             "want, and we will put the rest right.",
                             listed(chargesOf(finding))));
                } else {
                    verdict.headline = finding.advice.verdict;
                }
                return verdict;
            }
        }
        return std::nullopt;
    }

    /// The latest duplicate that has gone back. One that is stuck comes first.
    std::optional<Verdict> settledDuplicate() const {
        std::vector<std::pair<const Charge*, const Charge*>> settled;
        for (const Finding& finding : m_basis.firstFindings) {
            if ((finding.kind != FindingKind::DuplicateCharge &&
                 finding.kind != FindingKind::PossibleDuplicate) ||
                !isInQuestion(finding)) {
                continue;
            }
            Charges charges = chargesOf(finding);
            std::ranges::stable_sort(charges, {}, [&](const Charge* charge) {
                return std::pair(holdsMoney(charge), charge->returned().minor == 0);
            });
            if (charges.front()->returned().minor > 0) {
                settled.emplace_back(charges.back(), charges.front());
            }
        }
        const auto latest = std::ranges::max_element(settled, {}, [](const auto& pair) {
            return std::pair(std::ranges::any_of(pair.second->refunds, &Refund::needsMerchant),
                             pair.second->happenedAt());
        });
        return latest == settled.end() ? std::nullopt
                                       : std::optional(duplicateReturned(*latest->first, *latest->second));
    }

    std::optional<Finding> duplicateToReport() const {
        auto duplicates = filtered(m_basis.findings, [](const Finding& finding) {
            return finding.kind == FindingKind::DuplicateCharge;
        });
        std::ranges::stable_partition(duplicates, [&](const Finding& finding) {
            return m_basis.ties.saleOf(finding.orderIds.front()) == askedSale();
        });
        return duplicates.empty() ? std::nullopt : std::optional(duplicates.front());
    }

    /// The asked order's payment, else the asked charge, else the latest payment.
    const Charge* paymentInQuestion() const {
        Charges paid = filtered(m_charges, std::mem_fn(&Charge::tookMoney));
        if (askedSale() == nullptr) {
            std::ranges::stable_partition(
                paid, [&](const Charge* charge) { return charge->reference == m_basis.askedCharge; });
            // An untied charge that went back is told from the side of its twin that was kept.
            if (!paid.empty() && saleOf(*paid.front()) == nullptr && !paid.front()->holdsMoney()) {
                std::ranges::stable_partition(paid, [amount = paid.front()->amount](const Charge* charge) {
                    return charge->holdsMoney() && charge->amount == amount;
                });
            }
        }
        const Sale* sale = askedSale() != nullptr || paid.empty() ? askedSale() : saleOf(*paid.front());
        if (sale != nullptr) {
            paid = sale->holding().empty() ? sale->paid() : sale->holding();
        }
        return paid.empty() ? nullptr : paid.front();
    }

    QString reasonToDoubt(const Charge* payment) const {
        const Charges holding = filtered(m_charges, std::mem_fn(&Charge::holdsMoney));
        for (const Charge* stray : filtered(m_basis.ties.untied, std::mem_fn(&Charge::holdsMoney))) {
            const bool hasTwin = std::ranges::any_of(holding, [&](const Charge* other) {
                return other != stray && other->amount == stray->amount && !m_basis.ties.isRenewal(*other);
            });
            const bool fitsOrder = std::ranges::any_of(m_basis.ties.sales, [&](const Sale& sale) {
                return isSameAmount(sale.credited(*stray), costOf(sale.orders).value_or(Money()));
            });
            // One that was kept when its twin went back is the purchase itself.
            const bool isKeptTwin = std::ranges::any_of(m_basis.firstFindings, [&](const Finding& finding) {
                return finding.kind == FindingKind::PossibleDuplicate &&
                       contains(finding.references, stray->reference);
            });
            if (hasTwin || (!isKeptTwin && (fitsOrder || stray == payment || payment == nullptr))) {
                return fill("A payment of %1 is tied to no order%2. Ask the customer what it was for.",
                            describe(*stray), hasTwin ? ", and another payment has the same amount" : "");
            }
        }
        for (const Charge* sale : filtered(m_basis.ties.otherSales, std::mem_fn(&Charge::holdsMoney))) {
            if (std::ranges::any_of(holding, [&](const Charge* other) {
                    return other != sale && other->amount == sale->amount &&
                           abs(other->createdAt - sale->createdAt) <= duplicateWindow;
                })) {
                return fill(
                    "A payment of %1 at a till has an equal one within minutes. Check the till's receipts.",
                    describe(*sale));
            }
        }
        for (const Charge* renewal : payment == nullptr ? m_basis.ties.renewals : Charges()) {
            if (renewal->holdsMoney() &&
                contains(m_basis.evidence.orders, renewal->metadataOrderId, &Order::id)) {
                return fill("A renewal of %1 names order %2, and no sign-up for it was found.",
                            describe(*renewal), renewal->metadataOrderId);
            }
        }
        for (const Sale& sale : m_basis.ties.sales) {
            const auto cost = costOf(sale.orders);
            const Charges charges = sale.holding();
            if (charges.size() > 1 && (!cost || !std::ranges::all_of(charges, [&](const Charge* charge) {
                    return charge->amount.currency == cost->currency;
                }))) {
                return fill("There are %1 for %2, and they cannot be compared with its total.",
                            counted(std::ssize(charges), "payment"), purchaseOf(*charges.front()));
            }
        }
        for (const Charge* charge : m_charges) {
            if (charge->isInFlight() && m_basis.now - charge->createdAt < confusable) {
                return fill("An attempt of %1 is still \"%2\" at Paystack, and may yet take money.",
                            describe(*charge), charge->status);
            }
        }
        return {};
    }

    Verdict chargedTwice(const Finding& duplicate) const {
        const Charges charges = chargesOf(duplicate);
        const QString times = timesText(charges.size());
        const QString facts = fill("%1 were made for %2.", counted(std::ssize(charges), "payment"),
                                   ordersText(duplicate.orderIds));
        if (!m_basis.whyIncomplete.isEmpty()) {
            return {VerdictKind::ChargedTwice, fill("Charged %1, by our copy.", times),
                    fill("%1 %2 Do not refund until Paystack shows that none has gone back.", facts,
                         m_basis.whyIncomplete),
                    cannotTell({}).reply};
        }
        return {VerdictKind::ChargedTwice, duplicate.advice.verdict, facts + ' ' + duplicate.advice.cause,
                letter(fill("You are right, and we are sorry: you were charged %1 for %2.\n\n%3%4", times,
                            ordersText(duplicate.orderIds), listed(charges),
                            std::ranges::any_of(charges, &Charge::hasUnlistedReversal)
                                ? "\n\nA reversal is already under way."
                                : ""))};
    }

    Verdict cannotTell(const QString& why) const {
        return {
            VerdictKind::CannotTell, "Cannot tell yet.", why,
            signedLetter(
                m_basis,
                "Thank you for telling us. We are checking your payments, and will write again as soon as "
                "we know. "
                "It would help to have the date, amount and reference of each debit on your statement.")};
    }

    Verdict notCharged() const {
        const QString forWhat =
            askedSale() != nullptr ? " for " + ordersText(pluck(askedSale()->orders, &Order::id)) : "";
        const auto attempts = std::ssize(askedSale() != nullptr ? askedSale()->charges : m_charges);
        return {VerdictKind::NotCharged, fill("Not charged%1.", forWhat),
                attempts == 0 ? "Paystack has no attempt to pay."
                              : fill("Paystack has %1, and took no money.", counted(attempts, "attempt")),
                letter(fill("We have checked with our payment provider, and no payment reached us%1. %2",
                            forWhat, bankAdvice))};
    }

    Verdict explain(const Charge& payment) const {
        const Sale* sale = saleOf(payment);
        const Charges alike = filtered(m_charges, [&](const Charge* other) {
            return other != &payment && ((sale != nullptr && saleOf(*other) == sale) ||
                                         (other->amount == payment.amount &&
                                          abs(other->createdAt - payment.createdAt) < confusable));
        });
        Charges separate = filtered(alike, [&](const Charge* other) {
            return holdsMoney(other) && (sale == nullptr || saleOf(*other) != sale);
        });
        const Charges failed = filtered(alike, [](const Charge* other) { return !other->tookMoney(); });
        if (separate.empty() && failed.empty() && askedSale() == nullptr && m_basis.askedCharge.isEmpty()) {
            separate = filtered(m_charges, [&](const Charge* other) {
                return other != &payment && holdsMoney(other) && (sale == nullptr || saleOf(*other) != sale);
            });
        }
        if (!separate.empty()) {
            separate.insert(separate.begin(), &payment);
            return separatePurchases(separate);
        }
        return chargedOnce(payment, failed);
    }

    Verdict duplicateReturned(const Charge& kept, const Charge& returned) const {
        const QString apology = fill("You were charged twice for %1, and we are sorry.", purchaseOf(kept));
        const Money amount = returned.returned();
        if (std::ranges::any_of(returned.refunds, &Refund::needsMerchant)) {
            const bool needsDetails = contains(returned.refunds, "needs-attention", &Refund::status);
            return {
                VerdictKind::ChargedTwice, fill("Charged twice, and the refund of %1 is stuck.", amount),
                fill(needsDetails
                         ? "Paystack needs the customer's bank details to finish the refund of %1. Give "
                           "them to Paystack; do not start another refund."
                         : "The refund of %1 did not go through. Retry it at Paystack; do not start another.",
                     returned.reference),
                letter(fill(needsDetails
                                ? "%1 We have started a refund of %2, and need your bank's name and your "
                                  "account number to finish it."
                                : "%1 Our refund of %2 did not go through, and we will have it sent again.",
                            apology, amount))};
        }
        const QString explanation = fill("Do not refund the extra payment, %1, again. It shows as: %2.",
                                         returned.reference, returned.statusLabel().toLower());
        if (returned.hasLostDispute()) {
            return {VerdictKind::DuplicateRefunded, fill("Charged twice, and %1 was charged back.", amount),
                    explanation,
                    letter(fill("%1 Your bank has taken back %2 of the payment of %3.", apology, amount,
                                describe(returned)))};
        }
        const bool isUnderWay = std::ranges::any_of(returned.refunds, &Refund::isUnfinished);
        return {VerdictKind::DuplicateRefunded,
                fill("Charged twice, and %1 %2 refunded.", amount, isUnderWay ? "is being" : "has been"),
                explanation,
                letter(fill(
                    "%1 We have %2 %3 of the payment of %4. A refund can take up to 10 working days to show.",
                    apology, isUnderWay ? "started a refund of" : "refunded", amount, describe(returned)))};
    }

    Verdict separatePurchases(Charges charges) const {
        const QString payments = counted(std::ssize(charges), "payment");
        charges.resize(std::min<std::size_t>(charges.size(), 5));
        return {VerdictKind::SeparateOrders,
                fill("Not a double charge: %1, for separate purchases.", payments),
                fill("No order was paid twice. The latest are %1 and %2.", purchaseOf(*charges[0]),
                     purchaseOf(*charges[1])),
                letter(fill("We have checked, and each payment is for a separate purchase:\n\n%1\n\nIf you "
                            "did not mean to "
                            "make one of them, tell us which, and we will look into it.",
                            listed(charges)))};
    }

    static QString returnedText(const Charge& payment) {
        if (payment.returned().minor == 0) {
            return {};
        }
        const bool isUnderWay = std::ranges::any_of(payment.refunds, &Refund::isUnfinished);
        const char* refunded = isUnderWay ? "is being refunded" : "has been refunded";
        return fill(" %1 of it %2.", payment.returned(),
                    payment.hasLostDispute() ? "was charged back" : refunded);
    }

    Verdict chargedOnce(const Charge& payment, const Charges& failed) const {
        const Sale* sale = saleOf(payment);
        const Charges parts =
            sale != nullptr && sale->holding().size() > 1 ? sale->holding() : Charges{&payment};
        const QString refunded = returnedText(payment);
        const QString found =
            parts.size() > 1
                ? fill(
                      "We have checked: these are parts of one payment, and nothing was charged twice.\n\n%1",
                      listed(parts))
                : fill("We have checked, and we received one payment for %1: %2.%3", purchaseOf(payment),
                       describe(payment), refunded);
        const QString headline =
            parts.size() > 1
                ? fill("Paid in %1 parts for %2, with nothing extra.", parts.size(), purchaseOf(payment))
                : fill("Charged once: %1 for %2.", payment.amount, purchaseOf(payment));
        if (failed.empty()) {
            return {VerdictKind::ChargedOnce, headline, "Paystack took no other payment for it." + refunded,
                    letter(found + "\n\nIf your statement shows a second debit, send us its date and "
                                   "reference, and we will trace it.")};
        }
        return {VerdictKind::FailedAttempt, headline.chopped(1) + ", beside an attempt that failed.",
                fill("The attempt of %1 took no money, but the customer's bank may show it until it reverses "
                     "it.%2",
                     describe(*failed.front()), refunded),
                letter(fill("%1\n\nAn attempt of %2 did not go through. %3", found, describe(*failed.front()),
                            bankAdvice))};
    }

    static constexpr auto bankAdvice = "Your bank may show such an attempt as a debit for a few days before "
                                       "it reverses it. If it stays, please ask "
                                       "your bank to trace it.";

    const VerdictBasis& m_basis;
    Charges m_charges; ///< Newest first.
};

} // namespace

Verdict decideVerdict(const VerdictBasis& basis) {
    return Decider(basis).decide();
}

} // namespace chargeonce
