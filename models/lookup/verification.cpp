#include "models/lookup/verification.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/findings/remarks.h"
#include "models/lookup/fresh_case.h"
#include "models/paystack/webhook_event.h"
#include "models/session/session.h"
#include "models/workspace/audit_words.h"

namespace chargeonce {
namespace {

constexpr auto none = "—";

template <class Cell>
QString ofEach(const std::vector<Order>& orders, const Cell& cell) {
    QStringList cells = toTexts(pluck(orders, cell));
    cells.removeAll(QString());
    cells.removeDuplicates();
    return cells.isEmpty() ? none : cells.join(", ");
}

std::vector<ComparedField> compare(const FreshCase& found, Session& session) {
    const auto& charge = found.charge;
    const auto& orders = found.orders;
    const QTimeZone& zone = session.profile().timezone;
    const auto cost = costOf(pointersTo(orders));
    const Ties ties(found.evidence, traitsOf(session));
    const Sale* sale = ties.saleOf(found.reference);
    const bool needsNoOrder = contains(ties.renewals, found.reference, &Charge::reference) ||
                              contains(ties.otherSales, found.reference, &Charge::reference);
    const bool holds = charge && !needsNoOrder &&
                       (sale != nullptr ? sale->stillCredited(*charge).minor > 0 : charge->holdsMoney());
    const bool isFulfilled = contains(orders, OrderState::Fulfilled, &Order::state);
    const bool statusDiffers =
        holds ? std::ranges::none_of(orders,
                                     [](const Order& order) {
                                         return order.state == OrderState::Fulfilled ||
                                                order.state == OrderState::Unknown;
                                     })
              : !needsNoOrder && isFulfilled && contains(orders, found.reference, &Order::reference);
    const auto time = [&](std::optional<Moment> moment) {
        return moment ? localText(*moment, zone) : QString();
    };

    std::vector<ComparedField> fields{
        {"Status", charge ? charge->statusLabel() : "Not known",
         orders.empty() ? (needsNoOrder ? "Needs no order" : "No order") : ofEach(orders, &Order::status),
         statusDiffers},
        {"Reference", charge ? charge->reference.text() : none, ofEach(orders, &Order::reference),
         holds && sale != nullptr && sale->strengthOf(*charge) != TieStrength::Certain},
        {"Id", charge ? fill("Transaction %1", charge->id) : none,
         ofEach(orders, [](const Order& order) { return fill("Order %1", order.id); })}};
    if (!charge) {
        fields.push_back({"Amount", none, cost ? toText(*cost) : none});
        return fields;
    }
    const Money credited = sale != nullptr ? sale->credited(*charge) : charge->credited();
    const Money asked = charge->tookMoney() ? credited : charge->amount;
    fields.push_back(
        {"Amount",
         asked == charge->amount ? toText(asked) : fill("%1, and a fee of %2", asked, charge->amount - asked),
         cost ? toText(*cost) : none, cost && !isSameAmount(*cost, asked)});
    if (charge->returned().minor > 0) {
        fields.push_back({"Returned", toText(charge->returned()), none});
    }
    fields.push_back({"Customer", charge->email.isEmpty() ? none : charge->email.text(),
                      ofEach(orders, &Order::email), std::ranges::any_of(orders, [&](const Order& order) {
                          return !order.email.isEmpty() && order.email != charge->email;
                      })});
    fields.push_back({"Started", time(charge->createdAt),
                      ofEach(orders, [&](const Order& order) { return time(order.createdAt); })});
    fields.push_back({"Paid", charge->paidAt ? time(charge->paidAt) : none,
                      ofEach(orders, [&](const Order& order) { return time(order.paidAt); })});
    fields.push_back({"Paid with", charge->paymentMethod().isEmpty() ? none : charge->paymentMethod(), none});
    if (charge->tookMoney() && session.shop().layout().markers()) {
        fields.push_back({"Webhook", "charge.success",
                          isRecorded(*charge, found.evidence.markers) ? "Recorded" : "Not recorded"});
    }
    return fields;
}

void summarise(Verification& result) {
    const auto differing =
        pluck(filtered(result.fields, std::mem_fn(&ComparedField::differs)), &ComparedField::label);
    const auto serious = filtered(result.findings, [](const Finding& finding) {
        return finding.kind != FindingKind::PossibleDuplicate || finding.severity != Severity::Low;
    });
    const bool isReadable = std::ranges::all_of(
        result.orders, [](const Order& order) { return order.total && order.state != OrderState::Unknown; });
    std::tie(result.agreement, result.summary) = [&]() -> std::pair<Agreement, QString> {
        if (!serious.empty()) {
            return {Agreement::Differs, serious.front().advice.verdict};
        }
        if (!result.charge) {
            return {Agreement::Unknown,
                    result.orders.empty()
                        ? "Neither Paystack nor the shop knows this reference. References are case-sensitive."
                        : "Paystack does not know this reference: checkout was never opened with it."};
        }
        if (!differing.empty()) {
            return {Agreement::Differs,
                    fill("Paystack and the shop differ in: %1.", toTexts(differing).join(", ").toLower())};
        }
        if (!isReadable) {
            return {Agreement::NotChecked,
                    "The order's amount or status cannot be read, so it was not compared."};
        }
        return {Agreement::Agrees,
                result.charge->holdsMoney()
                    ? fill("Paid %1, and the shop agrees.", result.charge->credited())
                    : fill("%1: this charge holds no money.", result.charge->statusLabel())};
    }();
}

} // namespace

Verification verifyReference(Session& session, const Reference& reference) {
    const FreshCase found = readFreshCase(session, reference);
    Verification result{.reference = reference,
                        .charge = found.charge,
                        .orders = found.orders,
                        .fields = compare(found, session),
                        .json = masked(found.json)};
    result.findings = filtered(assessNow(session, found.evidence).findings, [&](const Finding& finding) {
        return contains(finding.references, reference) ||
               std::ranges::any_of(found.orders,
                                   [&](const Order& order) { return contains(finding.orderIds, order.id); });
    });
    applyDismissals(session, result.findings);
    summarise(result);
    for (const AlertRemark& remark : remarksOn(session, found.evidence)) {
        if (contains(remark.references, reference) && !remark.entry.intent.reason.isEmpty()) {
            result.fields.push_back(
                {actionTitle(remark.entry.intent.action), none, remark.entry.intent.reason});
        }
    }
    for (const AuditEntry& entry : session.audit().about({reference.text()})) {
        if (entry.intent.action == u"explain") {
            result.fields.push_back({actionTitle(entry.intent.action), none, entry.intent.reason});
        }
    }
    return result;
}

std::vector<Reference> splitReferences(const QString& pasted, std::int64_t limit) {
    static const QRegularExpression separators(R"([\s\p{Z}\p{Cf},;"'“”‘’]+)");
    QStringList texts = pasted.split(separators, Qt::SkipEmptyParts);
    texts.removeDuplicates();
    if (texts.size() > limit) {
        throw Failure(FailureKind::Invalid,
                      fill("That is %1, and up to %2 are taken at a time. Split the list, or go by period.",
                           counted(texts.size(), "reference"), counted(limit, "reference")));
    }
    return pluck(texts, [](const QString& text) { return Reference(text); });
}

} // namespace chargeonce
