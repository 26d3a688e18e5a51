#include "models/domain/decide_verdict.h"

#include "models/core/collections.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

using Charges = std::vector<const Charge*>;
/// Within this, a customer reading a bank statement may take two lines for one purchase.
constexpr Duration confusable = std::chrono::days(7);

class Decider {
public:
    explicit Decider(const VerdictBasis& basis)
        : m_basis(basis), m_charges(pointersTo(basis.evidence.charges)) {
        std::ranges::sort(m_charges, std::greater(),
                          [](const Charge* charge) { return std::pair(charge->happenedAt(), charge->id); });
    }

    Verdict decide() const {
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
        const Charge* payment = paymentInQuestion();
        if (const QString doubt = reasonToDoubt(payment); !doubt.isEmpty()) {
            return cannotTell(doubt);
        }
        Verdict verdict = payment == nullptr ? notCharged() : explain(*payment);
        for (const Finding& debt : debts()) {
            verdict.headline += fill(" %1 is still owed for %2.", owed(debt), ordersText(debt.orderIds));
        }
        return verdict;
    }

private:
    const Sale* saleOf(const Charge& charge) const { return m_basis.ties.saleOf(charge.reference); }

    const Sale* askedSale() const {
        return m_basis.askedOrder.isEmpty() ? m_basis.ties.saleOf(m_basis.askedCharge)
                                            : m_basis.ties.saleOf(m_basis.askedOrder);
    }

    QString purchaseOf(const Charge& charge) const {
        const Sale* sale = saleOf(charge);
        return sale != nullptr  ? ordersText(pluck(sale->orders, &Order::id))
               : charge.hasPlan ? "a subscription"
                                : "this purchase";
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

    /// Whatever the verdict, a reply that rests on the whole history names all that the customer is due.
    QString letter(QString body) const {
        for (const Finding& debt : debts()) {
            const bool isDisputed = std::ranges::any_of(m_charges, [&](const Charge* charge) {
                return contains(debt.references, charge->reference) &&
                       std::ranges::any_of(charge->disputes, &Dispute::isOpen);
            });
            body += fill(
                isDisputed
                    ? "\n\nWe owe you %1 for %2. Your bank has opened a dispute about it, so we can refund "
                      "only what is left once that is settled."
                    : "\n\nWe owe you %1 for %2, and will refund it to the account that you paid from. A "
                      "refund can take up to 10 working days to show.",
                owed(debt), ordersText(debt.orderIds));
        }
        for (const Finding& finding : m_basis.findings) {
            if (finding.kind == FindingKind::PaidNotFulfilled) {
                body += fill("\n\nYour payment for %1 reached us, but we have not completed it yet. We are "
                             "sorry, and are putting that right.",
                             ordersText(finding.orderIds));
            }
        }
        return signedLetter(body);
    }

    QString signedLetter(const QString& body) const {
        const auto named = std::ranges::find_if(
            m_charges, [](const Charge* charge) { return !charge->customerName.isEmpty(); });
        return fill("Hello%1,\n\n%2\n\n%3",
                    named == m_charges.end() ? "" : ' ' + (*named)->customerName.section(' ', 0, 0), body,
                    m_basis.shopName)
            .trimmed();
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
                return other != stray && other->amount == stray->amount &&
                       (!stray->hasPlan || abs(other->createdAt - stray->createdAt) <= duplicateWindow);
            });
            const bool fitsOrder = contains(m_basis.evidence.orders, stray->credited(), &Order::total);
            if (hasTwin || (!stray->hasPlan && (fitsOrder || stray == payment || payment == nullptr))) {
                return fill("A payment of %1 is tied to no order%2. Ask the customer what it was for.",
                            describe(*stray), hasTwin ? ", and another payment has the same amount" : "");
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
        const Charges charges = filtered(m_charges, [&](const Charge* charge) {
            return contains(duplicate.references, charge->reference);
        });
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

    /// Whether the charge was more than its order needed, rather than a part of the price.
    bool wasSurplus(const Charge& returned) const {
        const Sale* sale = saleOf(returned);
        if (sale == nullptr) {
            return !returned.holdsMoney();
        }
        const auto cost = costOf(sale->orders);
        return cost && sumOf(sale->paid(), &Charge::credited, cost->currency) > *cost;
    }

    Verdict explain(const Charge& payment) const {
        const Sale* sale = saleOf(payment);
        const Charges alike = filtered(m_charges, [&](const Charge* other) {
            return other != &payment && ((sale != nullptr && saleOf(*other) == sale) ||
                                         (other->amount == payment.amount &&
                                          abs(other->createdAt - payment.createdAt) < confusable));
        });
        const auto isOwn = [&](const Charge* other) {
            return saleOf(*other) == sale || saleOf(*other) == nullptr;
        };
        for (const Charge* other : alike) {
            if (isOwn(other) && other->returned().minor > 0 && payment.holdsMoney() && wasSurplus(*other)) {
                return duplicateRefunded(payment, *other);
            }
        }
        Charges separate = filtered(
            alike, [&](const Charge* other) { return other->holdsMoney() && saleOf(*other) != sale; });
        const Charges failed = filtered(alike, [](const Charge* other) { return !other->tookMoney(); });
        if (separate.empty() && failed.empty() && askedSale() == nullptr && m_basis.askedCharge.isEmpty()) {
            separate = filtered(m_charges, [&](const Charge* other) {
                return other != &payment && other->holdsMoney() &&
                       (sale == nullptr || saleOf(*other) != sale);
            });
        }
        if (!separate.empty()) {
            separate.insert(separate.begin(), &payment);
            return separatePurchases(separate);
        }
        return chargedOnce(payment, failed);
    }

    Verdict duplicateRefunded(const Charge& kept, const Charge& returned) const {
        const QString apology = fill("You were charged twice for %1, and we are sorry.", purchaseOf(kept));
        if (contains(returned.refunds, "needs-attention", &Refund::status)) {
            return {VerdictKind::ChargedTwice,
                    fill("Charged twice, and the refund of %1 is stuck.", returned.returned()),
                    fill("Paystack needs the customer's bank details to finish the refund of %1. Give "
                         "them to Paystack; do not start another refund.",
                         returned.reference),
                    letter(fill("%1 We have started a refund of %2, and need your bank's name and your "
                                "account number to finish it.",
                                apology, returned.returned()))};
        }
        const bool isUnderWay = std::ranges::any_of(returned.refunds, &Refund::isUnfinished);
        return {VerdictKind::DuplicateRefunded,
                fill("Charged twice, and %1 %2 refunded.", returned.returned(),
                     isUnderWay ? "is being" : "has been"),
                fill("Do not refund the extra payment, %1, again. It shows as: %2.", returned.reference,
                     returned.statusLabel().toLower()),
                letter(fill(
                    "%1 We have %2 %3 of the payment of %4. A refund can take up to 10 working days to show.",
                    apology, isUnderWay ? "started a refund of" : "refunded", returned.returned(),
                    describe(returned)))};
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

    Verdict chargedOnce(const Charge& payment, const Charges& failed) const {
        const Sale* sale = saleOf(payment);
        const Charges parts =
            sale != nullptr && sale->holding().size() > 1 ? sale->holding() : Charges{&payment};
        const QString refunded =
            payment.returned().minor > 0
                ? fill(" %1 of it %2 refunded.", payment.returned(),
                       std::ranges::any_of(payment.refunds, &Refund::isUnfinished) ? "is being" : "has been")
                : "";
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
