#include "models/lookup/lookup.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/decide_verdict.h"
#include "models/domain/refund_ruling.h"
#include "models/findings/coverage.h"
#include "models/findings/remarks.h"
#include "models/lookup/fetch_history.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

#include <ranges>

namespace chargeonce {
namespace {

class Lookup {
public:
    Lookup(Session& session, const QString& text, const Progress& progress)
        : m_session(session), m_search(readSearchText(text)), m_progress(progress),
          m_orders(session.shop(), session.mirror()) {}

    LookupResult run(LookupDepth depth) {
        readStored();
        QString whyIncomplete = "Paystack has not been asked yet.";
        if (depth == LookupDepth::Live) {
            const auto asked =
                attempt([&] { return fetchHistory(m_session, m_orders, m_search, m_records, m_progress); });
            m_session.cancellation().check();
            whyIncomplete =
                asked ? asked->unreadPeriod
                      : "Paystack could not be asked, so a payment or a refund may be missing here.";
            if (asked) {
                m_result.coverage = asked->coverage;
            } else {
                m_result.paystackFailure = asked.error();
                m_result.notChecked.append("The customer's history at Paystack. " + asked.error().message());
            }
            readStored();
        }
        if (!whyIncomplete.isEmpty()) {
            const auto coverage = SyncState(m_session.workspace()).coverage();
            m_result.coverage = coverage.empty() ? "Rests on the shop's orders alone."
                                                 : fill("Rests on our copy of Paystack, up to %1.",
                                                        localText(coverage.back().to, zone()));
        }
        if (m_result.customers.size() > 1) {
            whyIncomplete = fill("This fits %1. Look up one of their e-mail addresses: %2.",
                                 counted(std::ssize(m_result.customers), "customer"),
                                 toTexts(m_result.customers).mid(0, 10).join(", "));
        }
        conclude(whyIncomplete);
        return std::move(m_result);
    }

private:
    const QTimeZone& zone() const { return m_session.profile().timezone; }

    void readStored() {
        m_records = readCustomerRecords(m_session, m_orders, m_search);
        m_result.customers = m_records.customers;
        m_result.evidence = m_records.evidence;
    }

    /// Why it cannot be said which orders the customer has paid for. Empty if it can.
    QString doubtAboutOrders(const Ties& ties) const {
        if (const auto paid = filtered(m_records.claims, std::mem_fn(&Charge::holdsMoney)); !paid.empty()) {
            const Charge& claim = paid.front();
            return fill("%1, a payment of %2 from %3, may be for an unpaid order of this customer's. Ask "
                        "whether they used another address, or someone paid for them.",
                        claim.reference, claim.amount,
                        claim.email.isEmpty() ? "an unknown address" : claim.email.text());
        }
        const QString hidden = m_session.shop().whyIncomplete();
        return hidden.isEmpty() || (ties.untied.empty() && !ties.sales.empty()) ? QString() : hidden;
    }

    /// A stray charge's refund is offered beside its finding, and only where it would go ahead.
    void explainRefusedRefunds() {
        constexpr int mostExplained = 20;
        const RuleContext context{traitsOf(m_session), currentTime()};
        for (Finding& finding : m_result.findings | std::views::take(mostExplained)) {
            if (!mayBeStray(finding) || finding.advice.action != NextAction::LookUp) {
                continue;
            }
            if (const RefundRuling ruling =
                    ruleOnRefund(finding.advice.reference, m_result.evidence, context);
                !ruling.ground) {
                finding.advice.nextStep += " ChargeOnce will not refund it: " + ruling.explanation;
                finding.advice.action = NextAction::None;
            }
        }
    }

    void conclude(const QString& whyIncomplete) {
        Evidence& evidence = m_result.evidence;
        evidence.markers = m_orders.markersFor(evidence.charges);
        const bool isOneCustomer = m_result.customers.size() <= 1;
        m_result.findings = isOneCustomer ? assessNow(m_session, evidence).findings : std::vector<Finding>();
        applyDismissals(m_session, m_result.findings);
        explainRefusedRefunds();
        auto history = m_session.audit().about(toTexts(pluck(evidence.charges, &Charge::reference)));
        for (AlertRemark& remark : remarksOn(m_session, evidence)) {
            remark.entry.intent.subject = remark.references.back().text();
            history.push_back(std::move(remark.entry));
        }
        m_result.timeline = buildTimeline(evidence, history);
        m_result.notChecked += m_session.shop().layout().blindSpots();
        for (const Order& order : evidence.orders) {
            if (order.state == OrderState::Unknown) {
                m_result.notChecked.append(
                    fill("Whether order %1 was fulfilled: the profile does not list its status, \"%2\".",
                         order.id, order.status));
            }
        }
        m_result.coverage = (m_result.coverage + ' ' + replicaNote(m_session)).trimmed();
        const bool isAboutOneCharge = m_records.matches.charges.size() == 1 && m_search.last4.isEmpty();
        const Ties ties(evidence, traitsOf(m_session));
        const auto firstFindings =
            assess(asFirstPaid(evidence), {traitsOf(m_session), currentTime()}).findings;
        m_result.verdict =
            decideVerdict({evidence, ties, m_result.findings, firstFindings,
                           m_records.matches.orders.empty() ? OrderId() : m_records.matches.orders.front().id,
                           isAboutOneCharge ? m_records.matches.charges.front().reference : Reference(),
                           whyIncomplete.isEmpty() ? doubtAboutOrders(ties) : whyIncomplete,
                           m_session.profile().name, zone(), currentTime()});
        if (!isOneCustomer) {
            m_result.verdict.reply.clear();
        }
    }

    Session& m_session;
    SearchText m_search;
    const Progress& m_progress;
    CurrentOrders m_orders;
    CustomerRecords m_records;
    LookupResult m_result;
};

} // namespace

LookupResult lookUp(Session& session, const QString& text, LookupDepth depth, const Progress& progress) {
    return Lookup(session, text, progress).run(depth);
}

} // namespace chargeonce
