#include "models/reconcile/classify.h"

#include "models/core/collections.h"
#include "models/reconcile/bridge.h"
#include "models/reconcile/late_payments.h"

namespace chargeonce {
namespace {

void place(ReviewEntry& entry, Group group, const QString& note) {
    entry.group = group;
    entry.editDetail().note = note;
}

/// Splits what went back into refunds and lost disputes.
void noteReturns(const Charge& charge, ReviewEntry& entry) {
    const Money returned = charge.returned();
    if (returned.minor == 0) {
        return;
    }
    Charge undisputed = charge;
    const auto forDisputes =
        std::erase_if(undisputed.refunds, [](const Refund& refund) { return refund.dispute.has_value(); });
    if (forDisputes > 0 || std::ranges::any_of(charge.disputes, &Dispute::isLost)) {

        undisputed.disputes.clear();
        undisputed.status = "success";
    }
    EntryDetail& detail = entry.editDetail();
    detail.refundedMinor = std::min(undisputed.returned(), returned).minor;
    detail.lostMinor = returned.minor - detail.refundedMinor;
}

class Classifier {
public:
    Classifier(const PeriodRecords& records, const RecordBatch& batch, const RuleContext& context,
               const ReviewScope& scope, Classified& result)
        : m_records(records), m_batch(batch), m_context(context), m_scope(scope), m_result(result),
          m_doubts(result.doubts),
          m_evidence{pluck(batch.orders, [&](RecordIndex index) { return records.orders.orderAt(index); }),
                     pluck(batch.charges, [&](RecordIndex index) { return records.charges.chargeAt(index); }),
                     {},
                     records.sharedIdentifiers},
          m_isSeen(batch.charges.size()), m_isConcerned(batch.orders.size()) {}

    void run() {
        const Ties ties(m_evidence, m_context.shop);
        const Assessment assessment = assess(m_evidence, ties, m_context);
        indexFindings(assessment);
        std::ranges::for_each(ties.sales, [this](const Sale& sale) { reviewSale(sale); });
        for (const auto& [charges, line] :
             {std::pair(&ties.untied, BridgeLine::NoOrder), std::pair(&ties.renewals, BridgeLine::Renewals),
              std::pair(&ties.otherSales, BridgeLine::OtherSales)}) {
            for (const Charge* charge : *charges) {
                reviewUntied(*charge, line);
            }
        }
        append(m_doubts.toRefresh, assessment.unknownPlans);
        for (const Charge& charge : m_evidence.charges) {
            m_doubts.ofOtherShops += !m_isSeen[positionOf(charge)] && isOfPeriod(charge) ? 1 : 0;
        }
        noteWhatToVerify(assessment.unconfirmed);
        noteWhatToVerify(assessment.partlySeen);
    }

private:
    std::size_t positionOf(const Charge& charge) const { return &charge - m_evidence.charges.data(); }
    std::size_t positionOf(const Order& order) const { return &order - m_evidence.orders.data(); }
    const ChargeRecord& recordOf(const Charge& charge) const {
        return m_records.charges.records[m_batch.charges[positionOf(charge)]];
    }

    /// Whether a finding holds only if a charge that the file calls reversed has kept some of its money.
    static bool hangsOnReversal(const Finding& finding, const std::set<Reference>& reversed) {
        const auto others = std::ranges::count_if(
            finding.references, [&](const Reference& each) { return !reversed.contains(each); });
        if (others == std::ssize(finding.references) || finding.kind == FindingKind::PaymentReused ||
            finding.kind == FindingKind::AmountMismatch) {
            return false;
        }
        const bool isOfTwo =
            finding.kind == FindingKind::DuplicateCharge || finding.kind == FindingKind::PossibleDuplicate;
        return others < (isOfTwo ? 2 : 1);
    }

    /// Findings come worst first, and a row goes by its worst.
    void indexFindings(const Assessment& assessment) {
        std::set<Reference> reversed;
        for (const Charge& charge : m_evidence.charges) {
            if (recordOf(charge).isReversedByFile) {
                reversed.insert(charge.reference);
            }
        }
        for (const Finding& finding : assessment.findings) {
            if (hangsOnReversal(finding, reversed)) {
                continue;
            }
            for (const Reference& reference : finding.references) {
                m_chargeFindings.try_emplace(reference, &finding);
            }
            // The other kinds are about money, and so belong to the period of their charges.
            if (finding.kind == FindingKind::FulfilledNotPaid || finding.kind == FindingKind::PaymentReused) {
                for (const OrderId& order : finding.orderIds) {
                    m_orderFindings.try_emplace(order, &finding);
                }
            }
        }
        for (const auto& [reference, dueAt] : assessment.waiting) {
            m_waiting.insert(reference);
        }
    }

    template <class Id>
    static bool placeByFinding(ReviewEntry& entry, const std::map<Id, const Finding*>& findings,
                               const Id& id) {
        const auto found = findings.find(id);
        if (found != findings.end()) {
            place(entry, groupOf(found->second->kind), found->second->advice.verdict);
            entry.editDetail().atStakeMinor = found->second->amount.minor;
        }
        return found != findings.end();
    }

    bool isOfPeriod(const Charge& charge) const {
        return charge.tookMoney() && m_scope.period.contains(charge.happenedAt());
    }

    /// Whether it is in the part of Paystack's list that a review reads.
    bool isListed(const Charge& charge) const { return copiedFor(m_scope.period).contains(charge.createdAt); }

    PlacedCharge placed(const Charge& charge) {
        m_isSeen[positionOf(charge)] = true;
        if (!isOfPeriod(charge)) {
            return {&charge};
        }
        const ChargeRecord& record = recordOf(charge);
        if (m_scope.hasFile && !record.isInFile) {
            ++m_doubts.missingFromFile;
            return {&charge, nullptr, true};
        }
        if (record.isStored && !isListed(charge)) {
            m_doubts.toRefresh.push_back(charge.reference);
        } else if (!record.isStored && record.reference.isEmpty()) {
            m_doubts.toFetch.push_back(charge.id);
        }
        m_doubts.onlyInFile += record.isStored ? 0 : 1;
        m_doubts.withoutFees += record.hasFees ? 0 : 1;
        m_doubts.unlistedReversals += charge.hasUnlistedReversal() ? 1 : 0;
        ReviewEntry& entry = m_result.entries.emplace_back(
            ReviewEntry{.at = charge.happenedAt(), .record = m_batch.charges[positionOf(charge)]});
        noteReturns(charge, entry);
        return {&charge, &entry};
    }

    /// The groups that any charge can be in. False if it is in none of them.
    bool placeCharge(const Charge& charge, ReviewEntry& entry) {
        if (placeByFinding(entry, m_chargeFindings, charge.reference)) {
            return true;
        }
        if (m_waiting.contains(charge.reference)) {
            ++m_doubts.waiting;
            place(entry, Group::NotChecked, "Paid too recently to judge: its webhook may be on the way.");
        } else if (charge.hasUnlistedReversal()) {
            place(entry, Group::NotChecked,
                  "It is reversed or being reversed, and no refund on record says by how much.");
        }
        return entry.group != Group::Matched;
    }

    void compareWithPaystack(const Charge& charge, ReviewEntry& entry) {
        const ChargeExtras* extras = m_scope.hasFile ? m_records.charges.extrasOf(entry.record) : nullptr;
        QString disagreement = extras == nullptr ? QString() : extras->disagreement;
        if (const ChargeRecord& record = recordOf(charge);
            m_scope.isCopyFresh && !record.isStored && !record.reference.isEmpty()) {
            if (m_context.verifiedUnpaid.contains(charge.reference)) {
                disagreement = "The file has it as paid, and Paystack has no such payment.";
                m_doubts.toRefresh.push_back(charge.reference);
            } else {
                m_doubts.toVerify.push_back(charge.reference);
            }
        }
        if (!disagreement.isEmpty()) {
            const bool isFinding = isException(entry.group);
            place(entry, isFinding ? entry.group : Group::AmountMismatch,
                  isFinding ? fill("%1 %2", disagreement, entry.detail().note) : disagreement);
        }
    }

    static QString noteOn(BridgeLine line) {
        if (line == BridgeLine::NoOrder) {
            return "No order is tied to it, and its money went back.";
        }
        return line == BridgeLine::Renewals ? "A subscription renewal, which needs no order."
                                            : "A sale at a POS or a virtual terminal, which needs no order.";
    }

    void reviewUntied(const Charge& charge, BridgeLine line) {
        ReviewEntry* entry = placed(charge).entry;
        if (entry == nullptr) {
            return;
        }
        entry->isStray = charge.holdsMoney();
        if (recordOf(charge).reference.isEmpty()) {
            ++m_doubts.unidentified;
            place(*entry, Group::NotChecked, "The file gives no reference, and none was found for its id.");
        } else if (!placeCharge(charge, *entry)) {
            const bool mayHaveOrder = line == BridgeLine::NoOrder && m_context.shop.mayHideOrders;
            place(*entry, mayHaveOrder ? Group::NotChecked : Group::Matched,
                  mayHaveOrder ? "No order is in sight, and some may be hidden." : noteOn(line));
        }
        addBridgeShare(entry, line, charge.amount.minor);
        compareWithPaystack(charge, *entry);
    }

    PlacedOrder placed(const Order& order, const std::vector<PlacedCharge>& charges) {
        // With no date of its own or of a payment, an order is shown in every period rather than in none.
        const Moment at = order.paidAt.value_or(charges.empty() ? m_scope.period.from
                                                                : charges.front().charge->happenedAt());
        if (!m_scope.period.contains(at)) {
            return {&order};
        }
        m_isConcerned[positionOf(order)] = true;
        if (order.state != OrderState::Fulfilled) {
            return {&order};
        }
        m_doubts.undatedOrders += !order.paidAt && charges.empty() ? 1 : 0;
        return {&order, &m_result.entries.emplace_back(ReviewEntry{
                            .at = at, .record = m_batch.orders[positionOf(order)], .isCharge = false})};
    }

    void groupTiedCharge(const Charge& charge, ReviewEntry& entry, const std::vector<PlacedOrder>& orders) {
        bool hasFulfilled = false;
        bool hasOrderHere = false;
        bool isReadable = true;
        for (const auto& [order, orderEntry] : orders) {
            const RecordIndex index = m_batch.orders[positionOf(*order)];
            if (entry.order == ReviewEntry::noOrder) {
                entry.order = index;
            } else {
                entry.editDetail().moreOrders.push_back(index);
            }
            m_isConcerned[positionOf(*order)] = true;
            hasFulfilled = hasFulfilled || order->state == OrderState::Fulfilled;
            hasOrderHere = hasOrderHere || orderEntry != nullptr;
            isReadable = isReadable && order->total && order->state != OrderState::Unknown;
        }
        if (placeCharge(charge, entry)) {
            return;
        }
        if (!isReadable) {
            place(entry, Group::NotChecked, "Its order's status or amount cannot be read.");
        } else if (!hasFulfilled) {
            place(entry, Group::Matched, "Its order was not fulfilled, and its money went back.");
        } else if (!hasOrderHere) {
            place(entry, Group::Timing, "Its order is dated in another period.");
        }
    }

    void groupOrder(const Order& order, ReviewEntry& entry, const std::vector<PlacedCharge>& charges) {
        const auto here =
            std::ranges::find_if(charges, [](const PlacedCharge& each) { return each.entry != nullptr; });
        entry.isCounted = here == charges.end();
        if (placeByFinding(entry, m_orderFindings, order.id)) {
            return;
        }
        if (!entry.isCounted) {
            entry.group = here->entry->group;
            if (entry.group != Group::Matched) {
                entry.editDetail().note = here->entry->detail().note;
            }
        } else if (contains(charges, true, &PlacedCharge::isUnlisted)) {
            place(entry, Group::NotChecked,
                  "Paystack has its payment in this period, and the file does not.");
        } else if (!charges.empty()) {
            place(entry, Group::Timing, "It was paid in another period.");
        } else if (order.reference.text().trimmed().isEmpty()) {
            place(entry, Group::NoReference,
                  "It has no Paystack reference, so it was paid some other way, or not at all.");
        } else {
            place(entry, Group::NotChecked,
                  "No payment was seen, and Paystack has not confirmed that there is none.");
        }
    }

    void noteOldAnswer(const Reference& reference, const Sale& sale) {
        const auto own = std::ranges::find(sale.charges, reference, &Charge::reference);
        const bool isCurrent = own != sale.charges.end() && isListed(**own);
        if (!isCurrent && m_context.verifiedUnpaid.contains(reference)) {
            m_doubts.toRefresh.push_back(reference);
        }
    }

    void reviewSale(const Sale& sale) {
        m_charges.clear();
        m_orders.clear();
        for (const Charge* charge : sale.charges) {
            if (const PlacedCharge each = placed(*charge); charge->tookMoney()) {
                m_charges.push_back(each);
            }
        }
        for (const Order* order : sale.orders) {
            m_orders.push_back(placed(*order, m_charges));
        }
        for (const auto& [charge, entry, isUnlisted] : m_charges) {
            if (entry != nullptr) {
                entry->isStray = sale.isWeak(*charge) && charge->holdsMoney();
                groupTiedCharge(*charge, *entry, m_orders);
                compareWithPaystack(*charge, *entry);
            }
        }
        for (const auto& [order, entry] : m_orders) {
            if (entry != nullptr) {
                groupOrder(*order, *entry, m_charges);
            }
            if (m_isConcerned[positionOf(*order)]) {
                noteOldAnswer(order->reference, sale);
                m_doubts.unknownStatuses += order->state == OrderState::Unknown ? 1 : 0;
                m_doubts.unreadableAmounts +=
                    !order->total && (entry != nullptr || !m_charges.empty()) ? 1 : 0;
            }
        }
        if (const Order& order = *sale.orders.front();
            m_records.orders.records[m_batch.orders[positionOf(order)]].isOld &&
            std::ranges::any_of(m_charges, [](const PlacedCharge& each) {
                return each.entry != nullptr && !each.charge->hasInvoiceAction;
            })) {
            m_doubts.oldOrders.push_back(order.id);
        }
        bridgeSale(sale, m_charges, m_orders);
    }

    void noteWhatToVerify(const std::vector<Order>& inDoubt) {
        const auto ids = distinct(pluck(inDoubt, &Order::id));
        for (const Order& order : m_evidence.orders) {
            if (m_isConcerned[positionOf(order)] && std::ranges::binary_search(ids, order.id)) {
                m_doubts.toVerify.push_back(order.reference);
            }
        }
    }

    const PeriodRecords& m_records;
    const RecordBatch& m_batch;
    const RuleContext& m_context;
    const ReviewScope& m_scope;
    Classified& m_result;
    Doubts& m_doubts;
    Evidence m_evidence;
    std::vector<bool> m_isSeen;      ///< By charge: it is in a sale, or untied.
    std::vector<bool> m_isConcerned; ///< By order: it or one of its charges is in the period.
    std::map<Reference, const Finding*> m_chargeFindings;
    std::map<OrderId, const Finding*> m_orderFindings;
    std::set<Reference> m_waiting;
    /// Of the sale under review.
    std::vector<PlacedCharge> m_charges;
    std::vector<PlacedOrder> m_orders;
};

} // namespace

void Doubts::add(Doubts more) {
    append(toVerify, std::move(more.toVerify));
    append(toRefresh, std::move(more.toRefresh));
    append(toFetch, std::move(more.toFetch));
    append(oldOrders, std::move(more.oldOrders));
    for (const auto count :
         {&Doubts::undatedOrders, &Doubts::unknownStatuses, &Doubts::unreadableAmounts, &Doubts::waiting,
          &Doubts::unlistedReversals, &Doubts::missingFromFile, &Doubts::onlyInFile, &Doubts::unidentified,
          &Doubts::withoutFees, &Doubts::ofOtherShops}) {
        this->*count += more.*count;
    }
}

void classifyBatch(const PeriodRecords& records, const RecordBatch& batch, const RuleContext& context,
                   const ReviewScope& scope, Classified& result) {
    Classifier(records, batch, context, scope, result).run();
}

} // namespace chargeonce
