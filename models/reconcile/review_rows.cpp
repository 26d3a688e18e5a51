#include "models/reconcile/review_rows.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"

namespace chargeonce {
namespace {

constexpr std::string_view chargePrefix = "charge ";

} // namespace

const EntryDetail& ReviewEntry::detail() const {
    static const EntryDetail none;
    return rare ? *rare : none;
}

EntryDetail& ReviewEntry::editDetail() {
    if (!rare) {
        rare = std::make_unique<EntryDetail>();
    }
    return *rare;
}

Money ReviewRows::amountOf(const ReviewEntry& entry) const {
    return entry.isCharge ? records.charges.records[entry.record].amount
                          : records.orders.records[entry.record].total;
}

std::optional<Money> ReviewRows::partOf(const ReviewEntry& entry, Measure measure) const {
    if (entry.isCharge == (measure == Measure::FulfilledOrders)) {
        return std::nullopt;
    }
    const Money amount = amountOf(entry);
    if (measure == Measure::Gross || measure == Measure::FulfilledOrders) {
        return amount;
    }
    const Money fees{records.charges.records[entry.record].feesMinor, amount.currency};
    const Money split{records.charges.records[entry.record].splitSharesMinor, amount.currency};
    const Money refunded{entry.detail().refundedMinor, amount.currency};
    const Money lost{entry.detail().lostMinor, amount.currency};
    if (measure == Measure::Net) {
        return amount - fees - split - refunded - lost;
    }
    const Money part = measure == Measure::Fees          ? fees
                       : measure == Measure::SplitShares ? split
                       : measure == Measure::Refunds     ? refunded
                                                         : lost;
    return part.minor == 0 ? std::nullopt : std::optional(part);
}

std::string ReviewRows::keyOf(const ReviewEntry& entry) const {
    if (!entry.isCharge) {
        return std::string("order ").append(records.orders.records[entry.record].id.view());
    }
    const ChargeRecord& charge = records.charges.records[entry.record];
    return charge.reference.isEmpty() ? standInReference(charge.id).text().toStdString()
                                      : std::string(chargePrefix).append(charge.reference.view());
}

QString ReviewRows::factsOf(const ReviewEntry& entry) const {
    const auto exact = [](Money money) { return fill("%1 %2", money.minor, money.currency.code()); };
    const EntryDetail& detail = entry.detail();
    QStringList facts;
    for (const RecordIndex index : ordersOf(entry)) {
        const OrderRecord& order = records.orders.records[index];
        facts.append(fill("%1 %2", order.id.text(), exact(order.total)));
    }
    facts.sort();
    const ChargeExtras* extras = entry.isCharge ? records.charges.extrasOf(entry.record) : nullptr;
    facts << exact(amountOf(entry)) << toText(detail.refundedMinor) << toText(detail.lostMinor)
          << toText(detail.atStakeMinor) << (extras == nullptr ? QString() : extras->disagreement);
    return QString::fromLatin1(sha256(facts.join(u'\n').toUtf8()).toHex());
}

QString subjectOfKey(const QString& key) {
    return key.startsWith(toText(chargePrefix)) ? key.mid(std::ssize(chargePrefix)) : key;
}

std::vector<RecordIndex> ReviewRows::ordersOf(const ReviewEntry& entry) const {
    if (entry.isCharge && entry.order == ReviewEntry::noOrder) {
        return {};
    }
    std::vector orders{entry.isCharge ? entry.order : entry.record};
    append(orders, entry.detail().moreOrders);
    return orders;
}

bool ReviewRows::mentions(const ReviewEntry& entry, const QString& text) const {
    const auto has = [&](PooledText field) { return field.text().contains(text, Qt::CaseInsensitive); };
    if (entry.isCharge) {
        const ChargeRecord& charge = records.charges.records[entry.record];
        if (has(charge.reference) || has(charge.email) || (charge.hasId && toText(charge.id) == text)) {
            return true;
        }
    }
    return std::ranges::any_of(ordersOf(entry), [&](RecordIndex index) {
        const OrderRecord& order = records.orders.records[index];
        return has(order.id) || (!entry.isCharge && (has(order.reference) || has(order.email)));
    });
}

std::optional<Money> ReviewRows::shareOf(const ReviewEntry& entry, const RowFilter& filter) const {
    if ((filter.group && entry.group != *filter.group) ||
        ((filter.exceptionsOnly || filter.unexplainedOnly) && !isException(entry.group)) ||
        (filter.unexplainedOnly && entry.detail().explanation)) {
        return std::nullopt;
    }
    const Money amount = amountOf(entry);
    std::optional<Money> share;
    if (filter.line) {
        const auto& shares = entry.detail().shares;
        const auto found = std::ranges::find(shares, *filter.line, &BridgeShare::line);
        share = found == shares.end() ? std::nullopt : std::optional(Money{found->minor, amount.currency});
    } else if (filter.measure) {
        share = partOf(entry, *filter.measure);
    } else if (entry.isCounted) {
        share = amount;
    }
    const bool isWanted = share && (!filter.currency || amount.currency == *filter.currency) &&
                          (filter.search.isEmpty() || mentions(entry, filter.search));
    return isWanted ? share : std::nullopt;
}

ReviewRow ReviewRows::describe(const ReviewEntry& entry, Money share) const {
    const Money amount = amountOf(entry);
    const auto part = [&](Measure measure) {
        return partOf(entry, measure).value_or(Money{0, amount.currency});
    };
    const EntryDetail& detail = entry.detail();
    ReviewRow row{.key = toText(keyOf(entry)),
                  .isCharge = entry.isCharge,
                  .group = entry.group,
                  .at = entry.at,
                  .orderIds = pluck(
                      ordersOf(entry),
                      [&](RecordIndex order) { return OrderId(records.orders.records[order].id.text()); }),
                  .amount = amount,
                  .fees = part(Measure::Fees),
                  .splitShares = part(Measure::SplitShares),
                  .refunded = part(Measure::Refunds),
                  .lostDisputes = part(Measure::LostDisputes),
                  .net = part(Measure::Net),
                  .share = share,
                  .note = detail.note,
                  .facts = entry.group == Group::Matched ? QString() : factsOf(entry),
                  .isStray = entry.isStray,
                  .explanation = detail.explanation ? std::optional(*detail.explanation) : std::nullopt};
    if (!entry.isCharge) {
        const OrderRecord& order = records.orders.records[entry.record];
        row.reference = Reference(order.reference.text());
        row.email = Email(order.email.text());
        return row;
    }
    const ChargeRecord& charge = records.charges.records[entry.record];
    const ChargeExtras* extras = records.charges.extrasOf(entry.record);
    row.transaction = charge.hasId ? std::optional(charge.id) : std::nullopt;
    row.reference = Reference(charge.reference.text());
    row.email = Email(charge.email.text());
    row.customerName = charge.customerName.text();
    if (const auto remarks = alertRemarks.find(row.reference); remarks != alertRemarks.end()) {
        row.alertRemarks = remarks->second;
    }
    row.isTiedByHand = extras != nullptr && !extras->tiedByHand.isEmpty();
    return row;
}

} // namespace chargeonce
