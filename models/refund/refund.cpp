#include "models/refund/refund.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/rule_parts.h"
#include "models/findings/remarks.h"
#include "models/fulfillment/repair_steps.h"
#include "models/lookup/customer_records.h"
#include "models/lookup/lookup.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"

#include <QRegularExpression>

#include <ranges>

namespace chargeonce {
namespace {

constexpr int lookupsAfterLostReply = 3;
constexpr Duration lookupPause = 1s;

/// Of an untied charge's look-alikes, this many of the nearest are verified. The rest were just listed.
constexpr std::size_t mostTwinsVerified = 10;

/// True if the charge that the order names pays it alone. No charge that we have not seen then matters.
bool isPaidByNamedCharge(const Sale& sale) {
    const Cover cover = coverOf(sale, sale.orders);
    return cover.state == CoverState::Paid && cover.kept.size() == 1 &&
           cover.kept.front()->reference == sale.orders.front()->reference;
}

RefundRuling ruleOn(Session& session, const FreshCase& found) {
    const RefundRuling ruling = ruleOnRefund(found.reference, found.charge ? found.evidence : Evidence(),
                                             {traitsOf(session), currentTime()});
    const QString dismissal = ruling.ground ? dismissalOf(session, found.reference) : QString();
    return dismissal.isEmpty() ? ruling : RefundRuling{RefundOutcome::Dismissed, dismissal};
}

Subjects subjectsOf(const Evidence& evidence) {
    return {pluck(evidence.orders, &Order::id), pluck(evidence.charges, &Charge::reference)};
}

std::vector<Reference> nearestKept(Session& session, const FreshCase& found) {
    const auto kept = distinct(ruleOn(session, found).kept);
    auto charges = filtered(pointersTo(found.evidence.charges), [&](const Charge* each) {
        return std::ranges::binary_search(kept, each->reference);
    });
    std::ranges::sort(charges, {},
                      [&](const Charge* each) { return abs(each->createdAt - found.charge->createdAt); });
    charges.resize(std::min(charges.size(), mostTwinsVerified));
    return pluck(charges, &Charge::reference);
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
        FreshCase found = readFreshCase(session, reference, ReturnsSource::Paystack, history);
        found.freshness.include(withTwins);
        const auto unread = filtered(nearestKept(session, found),
                                     [&](const Reference& kept) { return !contains(twins, kept); });
        if (!found.orders.empty() || unread.empty()) {
            return found;
        }
        append(twins, unread);
    }
}

/// A saved card may have paid under an old address for an order that has the new one.
void addCardsOtherUses(Session& session, const Charge& stray, Subjects& history) {
    constexpr std::size_t mostAddresses = 10;
    const auto charges = session.charges().byId(chargesOnCardsOf(session, {stray}));
    append(history.references, pluck(charges, &Charge::reference));
    const auto addresses = filtered(distinct(pluck(charges, &Charge::email)), [&](const Email& address) {
        return address != stray.email && session.matcher().identifiesCustomer(address);
    });
    for (const Email& address : addresses | std::views::take(mostAddresses)) {
        const auto orders = CurrentOrders(session.shop(), session.mirror()).ordersByEmail(address);
        if (orders.size() <= mostCustomerRecords) {
            append(history.orders, pluck(orders, &Order::id));
        }
    }
}

/// Which charge is kept must not depend on what this workspace happens to have synced. The customer's
/// `history` can be long, so it is kept for the next read.
FreshCase readCase(Session& session, const Reference& reference, std::optional<Subjects>& history) {
    requireRepairable(session);
    if (!history) {
        FreshCase found = readFreshCase(session, reference);
        const Ties ties(found.evidence, traitsOf(session));
        const Sale* sale = ties.saleOf(reference);
        if (!found.charge || !found.charge->holdsMoney() || (sale != nullptr && isPaidByNamedCharge(*sale))) {
            return found;
        }
        const LookupResult looked = lookUp(session, reference.text(), LookupDepth::Live);
        if (looked.paystackFailure) {
            throw Failure(*looked.paystackFailure);
        }
        history = subjectsOf(looked.evidence);
        if (sale == nullptr) {
            addCardsOtherUses(session, *found.charge, *history);
        }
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

/// Call it once the intent is stored. A tie or a repair that comes later then sees the intent and stops, and
/// one that came earlier is seen here.
void requireSameGrounds(Session& session, const RefundReport& report, FreshCase found) {
    ChangesUnderWay underWay(session.workspace());
    const Subjects subjects = subjectsOf(found.evidence);
    underWay.requireNoRepairOf(subjects.references);
    // Paystack may ignore the reference, and then turns a second refund down only if too little is left.
    const Money amount = report.ruling.amount;
    const auto begun = underWay.refundsOf({report.reference});
    if (amount + amount <= report.charge->held() &&
        std::ranges::count(begun, report.refundReference, &ChangesUnderWay::BegunRefund::reference) > 1) {
        throw Failure(FailureKind::Busy,
                      "Nothing was sent: an earlier try at this refund has no outcome yet. A "
                      "scan settles it.");
    }
    found.evidence = loadCase(session, OrdersFrom::Shop, {.subjects = subjects}, Reach::Tied).evidence;
    const RefundRuling now = ruleOn(session, found);
    // If it has just gone back, Paystack says so, and that is told as usual.
    if (now.outcome != RefundOutcome::AlreadyRefunded && (!now.ground || now.amount != amount)) {
        throw Failure(FailureKind::Refused,
                      "Nothing was sent, because something changed just now. " + now.explanation);
    }
}

/// Sends the refund, and turns the preview into its result.
void send(Session& session, RefundReport& report, const FreshCase& found) {
    requireSameGrounds(session, report, found);
    found.freshness.require();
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
                           "safe: Paystack never returns more than a charge holds.",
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
        if (other.id == entry.id || other.intent.refundReference != entry.intent.refundReference) {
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
    FreshCase found;
    std::optional<Subjects> history;
    readUntilFresh([&] {
        found = readCase(session, reference, history);
        report = reportOn(session, found);
        return !report.canGoAhead() || found.freshness.holds();
    });
    if (report.canGoAhead()) {
        requireConsent(report, consent);
    }
    session.cancellation().check();
    const Uninterrupted uninterrupted(session.cancellation());
    const Actor actor = session.actor();
    Transaction transaction(session.workspace().connection());
    ChangesUnderWay(session.workspace()).takeTurn();
    const AuditId entry =
        session.audit().begin(actor, {refundAction, reference.text(), consent.reason.trimmed(),
                                      stateBefore(report), report.refundReference});
    transaction.commit();
    if (const auto sent =
            report.canGoAhead() ? attempt([&] { send(session, report, found); }) : Result<void>();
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
        const QString reference = entry.intent.refundReference;
        const auto verified =
            reference.isEmpty() ? std::nullopt : session.paystack().verify(Reference(entry.intent.subject));
        const auto refund =
            verified ? session.paystack().findRefund(verified->charge.id, reference) : std::nullopt;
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
