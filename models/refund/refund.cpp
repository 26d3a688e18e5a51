#include "models/refund/refund.h"

#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/repair_steps.h"
#include "models/lookup/lookup.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int lookupsAfterLostReply = 3;
constexpr Duration lookupPause = 1s;

/// True if the charge that the order names covers it alone. No charge that we have not seen then matters.
bool isCoveredByNamedCharge(const Sale& sale) {
    const auto cost = costOf(sale.orders);
    const auto holding = sale.holding();
    return cost && !holding.empty() && holding.front()->reference == sale.orders.front()->reference &&
           sumOf({holding.front()}, &Charge::stillCredited, cost->currency) >= *cost;
}

RefundRuling ruleOn(Session& session, const FreshCase& found) {
    return ruleOnRefund(found.reference, found.charge ? found.evidence : Evidence(),
                        {traitsOf(session), currentTime()});
}

/// Reads the case with the customer's other records. No order leads to an untied charge's twins, so those
/// that would be kept are verified here.
FreshCase readAmong(Session& session, const Reference& reference, const Subjects& history) {
    for (std::vector<Reference> twins;;) {
        Freshness withTwins;
        withTwins.allowForCharges(twins.size());
        for (const Reference& twin : twins) {
            Sync(session, session.paystack()).refresh(twin);
        }
        FreshCase found = readFreshCase(session, reference);
        found.freshness.include(withTwins);
        Gatherer gatherer(session.shop(), session.charges(), session.matcher());
        gatherer.add(found.evidence.charges);
        gatherer.add(history);
        found.evidence = std::move(gatherer.gather());
        const auto unread = filtered(ruleOn(session, found).kept,
                                     [&](const Reference& kept) { return !contains(twins, kept); });
        if (!found.orders.empty() || unread.empty()) {
            return found;
        }
        append(twins, unread);
    }
}

/// Which charge is kept must not depend on what this workspace happens to have synced. The customer's
/// `history` can be long, so it is kept for the next read.
FreshCase readCase(Session& session, const Reference& reference, std::optional<Subjects>& history) {
    requireRepairable(session);
    if (!history) {
        FreshCase found = readFreshCase(session, reference);
        const Ties ties = tie(found.evidence, traitsOf(session));
        const Sale* sale = ties.saleOf(reference);
        if (!found.charge || !found.charge->holdsMoney() ||
            (sale != nullptr && isCoveredByNamedCharge(*sale))) {
            return found;
        }
        const LookupResult looked = lookUp(session, reference.text(), LookupDepth::Live);
        if (looked.paystackFailure) {
            throw Failure(*looked.paystackFailure);
        }
        history = Subjects{.orders = pluck(looked.evidence.orders, &Order::id),
                           .references = pluck(looked.evidence.charges, &Charge::reference)};
    }
    return readAmong(session, reference, *history);
}

void describePlan(RefundReport& report, const Charge& charge) {
    const Money amount = report.ruling.amount;
    report.refundReference = nextRefundReference(charge);
    if (charge.feesMinor.value_or(0) > 0) {
        report.lostFee = Money{*charge.feesMinor, amount.currency};
    }
    report.steps = {fill("Ask Paystack, once, to return %1 to the account that paid.", amount),
                    "Follow the refund to its end. No order is changed."};
    if (amount < charge.held()) {
        report.ruling.warnings.append(
            fill("The customer also bore a fee of %1, which this does not return.", charge.held() - amount));
    }
    if (std::ranges::any_of(charge.refunds, &Refund::hasFailed)) {
        report.ruling.warnings.append("An earlier refund of this charge failed. This is a new try.");
    }
}

RefundReport reportOn(Session& session, const FreshCase& found) {
    RefundReport report{.reference = found.reference,
                        .ruling = ruleOn(session, found),
                        .charge = found.charge,
                        .orders = found.orders};
    if (report.canGoAhead()) {
        report.kept = filtered(found.evidence.charges, [&](const Charge& charge) {
            return contains(report.ruling.kept, charge.reference);
        });
        report.needsTypedAmount = session.profile().paystack.mode == Mode::Live;
        report.needsTypedReference = report.ruling.ground != RefundGround::Surplus;
        describePlan(report, *found.charge);
    }
    return report;
}

/// The form is read back by `refundReferenceIn`.
QString stateBefore(const RefundReport& report) {
    QStringList parts;
    if (report.canGoAhead()) {
        parts.append(fill("Refund %1 of %2 (%3)", report.refundReference, report.ruling.amount,
                          labelOf(*report.ruling.ground).toLower()));
    }
    if (report.charge) {
        parts.append(fill("%1 holds %2", report.reference, report.charge->held()));
    }
    for (const Charge& kept : report.kept) {
        parts.append(fill("%1 is kept, and holds %2", kept.reference, kept.held()));
    }
    return (parts << statesText(report.orders)).join("; ");
}

QString refundReferenceIn(const QString& before) {
    static const QRegularExpression start(R"(^Refund (co_\d+_\d+) )");
    return start.match(before).captured(1);
}

void requireConsent(const RefundReport& report, const RefundConsent& consent) {
    const Money amount = report.ruling.amount;
    if (consent.previewed && *consent.previewed != amount) {
        throw Failure(FailureKind::Refused,
                      fill("The amount to return is now %1, not the %2 in the preview. Nothing was sent.",
                           amount, *consent.previewed));
    }
    if ((report.needsTypedAmount || !consent.typedAmount.isEmpty()) &&
        !report.isItsAmount(consent.typedAmount)) {
        throw Failure(
            FailureKind::Refused,
            fill("Nothing was sent. Type the amount to return, %1, to confirm (--confirm-amount).", amount));
    }
    if ((report.needsTypedReference || !consent.typedReference.isEmpty()) &&
        !report.isItsReference(consent.typedReference)) {
        throw Failure(FailureKind::Refused,
                      fill("Nothing was sent. Type the reference again to confirm (--confirm-reference). %1",
                           report.ruling.explanation));
    }
}

std::optional<Refund> lookFor(Session& session, TransactionId transaction, const QString& refundReference,
                              int tries) {
    for (int tried = 1;; ++tried) {
        auto found = attempt([&] { return session.paystack().findRefund(transaction, refundReference); });
        if ((found && *found) || tried == tries) {
            return found.value_or(std::nullopt);
        }
        session.cancellation().sleep(lookupPause);
    }
}

/// Sends the refund, and turns the preview into its result.
void send(Session& session, RefundReport& report, const Freshness& freshness) {
    freshness.require();
    RefundRuling& ruling = report.ruling;
    const auto isTaken = attempt([&] {
        return session.paystack().createRefund({report.charge->id, ruling.amount, report.refundReference});
    });
    if (!isTaken && isTaken.error().kind() != FailureKind::OutcomeUnknown) {
        throw Failure(isTaken.error());
    }
    const auto refund =
        lookFor(session, report.charge->id, report.refundReference, isTaken ? 1 : lookupsAfterLostReply);
    const auto after = attempt([&] { return readFreshCase(session, report.reference); });
    report.charge = after && after->charge ? after->charge : report.charge;
    const bool isOurs = isTaken.value_or(refund.has_value());
    if (!isOurs && !refund && (!isTaken || report.charge->holdsMoney())) {
        throw Failure(FailureKind::OutcomeUnknown,
                      fill("%1 It does not list refund %2 yet. The next scan settles this. Trying again is "
                           "safe: Paystack takes that reference once.",
                           isTaken ? "Paystack says that this charge has a refund already."
                                   : "The refund was sent, and Paystack's reply was lost.",
                           report.refundReference));
    }
    report.refundStatus = refund ? refund->status : isOurs ? "pending" : "";
    report.steps.clear();
    ruling.warnings.clear();
    if (refund && refund->hasFailed()) {
        ruling.outcome = RefundOutcome::Failed;
        ruling.explanation =
            "Paystack took the refund, and it failed. No money has moved; it can be tried again.";
    } else if (isOurs) {
        ruling.explanation =
            fill("Paystack is returning %1. It can take up to 10 working days to show.", ruling.amount);
    } else {
        ruling.outcome = RefundOutcome::AlreadyRefunded;
        ruling.explanation = "Someone else refunded this charge a moment ago. No second refund was made.";
    }
    if (!after) {
        ruling.warnings.append("The charge could not be read back. " + after.error().message());
        return;
    }
    for (const Charge& kept : report.kept) {
        const auto now = std::ranges::find(after->evidence.charges, kept.id, &Charge::id);
        if (now != after->evidence.charges.end() && now->held() < kept.held()) {
            ruling.warnings.append(fill("Money went back from %1 meanwhile too. Check that the purchase is "
                                        "still paid for.",
                                        kept.reference));
        }
    }
}

/// Tries share a refund's reference, and only one of them made it: the one that said so, or else the last,
/// since it went ahead only because Paystack had no refund yet.
bool wasMadeByAnotherTry(Session& session, const AuditEntry& entry) {
    return std::ranges::any_of(session.audit().about({entry.intent.subject}), [&](const AuditEntry& other) {
        if (other.id == entry.id ||
            refundReferenceIn(other.intent.before) != refundReferenceIn(entry.intent.before)) {
            return false;
        }
        return other.result ? other.result->outcome == codeOf(RefundOutcome::Refunded) ||
                                  other.result->outcome == codeOf(RefundOutcome::Failed)
                            : other.id > entry.id;
    });
}

QString refundText(const QString& reference, const QString& status) {
    return fill("Refund %1 is %2", reference, status);
}

} // namespace

bool RefundReport::isItsAmount(const QString& typed) const {
    static const QRegularExpression figure(R"(^([^\d]*?)\s*((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d?)?)$)");
    const auto match = figure.match(typed.trimmed());
    const QString sign = match.captured(1);
    return (toText(ruling.amount).startsWith(sign) || sign.toUpper() == ruling.amount.currency.code()) &&
           parseMinorUnits(match.captured(2).remove(',').toStdString(), AmountUnit::Major) ==
               ruling.amount.minor;
}

RefundReport previewRefund(Session& session, const Reference& reference) {
    std::optional<Subjects> history;
    return reportOn(session, readCase(session, reference, history));
}

RefundReport refundCharge(Session& session, const Reference& reference, const RefundConsent& consent) {
    requireReason(consent.reason);
    RefundReport report;
    Freshness freshness;
    std::optional<Subjects> history;
    readUntilFresh([&] {
        const FreshCase found = readCase(session, reference, history);
        freshness = found.freshness;
        report = reportOn(session, found);
        return !report.canGoAhead() || freshness.holds();
    });
    if (report.canGoAhead()) {
        requireConsent(report, consent);
    }
    session.cancellation().check();
    const Uninterrupted uninterrupted(session.cancellation());
    const AuditId entry = session.audit().begin(
        session.actor(), {refundAction, reference.text(), consent.reason.trimmed(), stateBefore(report)});
    if (const auto sent =
            report.canGoAhead() ? attempt([&] { send(session, report, freshness); }) : Result<void>();
        !sent) {
        if (sent.error().kind() != FailureKind::OutcomeUnknown) {
            session.audit().finish(entry, {"failed", sent.error().message()});
        }
        throw Failure(sent.error());
    }
    const QString after =
        report.refundStatus.isEmpty()
            ? report.ruling.explanation
            : fill("%1; %2 holds %3", refundText(report.refundReference, report.refundStatus), reference,
                   report.charge->held());
    // Money may have moved by now, so a workspace that fails must not make this look like no refund.
    if (const auto stored =
            attempt([&] { session.audit().finish(entry, {codeOf(report.ruling.outcome), after}); });
        !stored) {
        report.ruling.warnings.append("The outcome is not in the audit log yet. " + stored.error().message());
    }
    return report;
}

void settleInterruptedRefunds(Session& session, Moment begunBefore) {
    for (const AuditEntry& entry : session.audit().unfinished(begunBefore)) {
        if (entry.intent.action != refundAction) {
            continue;
        }
        const bool isOver = entry.at < currentTime() - longestRefund;
        const QString reference = refundReferenceIn(entry.intent.before);
        const auto refund = reference.isEmpty()
                                ? std::nullopt
                                : session.paystack().findRefund(
                                      TransactionId{reference.section('_', 1, 1).toULongLong()}, reference);
        if (refund && wasMadeByAnotherTry(session, entry)) {
            session.audit().finish(
                entry.id, {codeOf(RepairOutcome::NoEffect),
                           fill("Cut off, and settled later: another try made refund %1", reference)});
        } else if (refund) {
            Sync(session, session.paystack()).refresh(Reference(entry.intent.subject));
            session.audit().finish(
                entry.id, {codeOf(refund->hasFailed() ? RefundOutcome::Failed : RefundOutcome::Refunded),
                           "Cut off, and settled later: " + refundText(reference, refund->status)});
        } else if (isOver) {
            session.audit().finish(entry.id, {codeOf(RepairOutcome::NoEffect),
                                              "Cut off, and settled later: Paystack has no such refund"});
        }
    }
}

} // namespace chargeonce
