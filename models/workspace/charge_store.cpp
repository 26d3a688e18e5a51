#include "models/workspace/charge_store.h"

#include "models/core/collections.h"
#include "models/paystack/made_up_charge.h"
#include "models/workspace/charge_rows.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr auto revisionCounter = "charges";
constexpr auto patternsSetting = "reference_patterns";
constexpr int rebuildBatch = 5000;

template <class Record>
std::vector<Record> returnsOf(const Workspace& workspace, const char* table, const char* columns,
                              const std::vector<TransactionId>& charges, Record (*read)(const Row&)) {
    return workspace.connection().rows(
        workspace.sql(fill("SELECT %1 FROM @%2 WHERE charge_id IN ? ORDER BY id", columns, table)), {charges},
        read);
}

/// Writes the refunds or disputes that are new or changed, and gives their charges.
template <class Record>
std::vector<TransactionId> writeReturns(const Workspace& workspace, const char* table, const char* columns,
                                        const std::vector<Record>& records, Record (*read)(const Row&)) {
    if (records.empty()) {
        return {};
    }
    const auto stored = distinct(
        returnsOf(workspace, table, columns, pluck(records, &Record::transaction), read), &Record::id);
    const auto changed = filtered(distinct(records, &Record::id), [&](const Record& record) {
        const auto old = std::ranges::lower_bound(stored, record.id, {}, &Record::id);
        return old == stored.end() || *old != record;
    });
    upsert(workspace, table, "id", columns,
           pluck(changed, [](const Record& record) { return toRow(record); }));
    return pluck(changed, &Record::transaction);
}

/// A list, verify and a webhook each leave out something that another shows.
void keepDetails(const Charge& old, Charge& charge) {
    for (const auto flag :
         {&Charge::hasPlan, &Charge::isPlanHourly, &Charge::hasInvoiceAction, &Charge::isOffline}) {
        charge.*flag = charge.*flag || old.*flag;
    }
    charge.shareMinor = charge.shareMinor ? charge.shareMinor : old.shareMinor;
}

} // namespace

void ChargeStore::save(const std::vector<Charge>& charges, Moment askedAt) {
    if (charges.empty()) {
        return;
    }
    Transaction transaction(m_workspace.connection());
    m_workspace.nextNumber(revisionCounter, 0);
    std::unordered_map<TransactionId, std::pair<Charge, Moment>> stored;
    m_workspace.connection().query(
        m_workspace.sql(fill("SELECT %1, seen_at FROM @charges WHERE id IN ?", chargeColumns)),
        {pluck(charges, &Charge::id)}, [&](const Row& row) {
            const Charge charge = readChargeRow(row);
            stored[charge.id] = {charge, row.moment(chargeColumnCount)};
        });
    std::vector<Charge> changed;
    std::vector<Refund> refunds;
    std::vector<Dispute> disputes;
    for (Charge& charge : distinct(charges, &Charge::id)) {
        // A gateway that is being checked would otherwise keep it as the order's second payment.
        if (isMadeUp(charge)) {
            continue;
        }
        append(refunds, std::exchange(charge.refunds, {}));
        append(disputes, std::exchange(charge.disputes, {}));
        if (const auto found = stored.find(charge.id); found != stored.end()) {
            const auto& [old, seenAt] = found->second;
            keepDetails(old, charge);
            if (old == charge || (old.tookMoney() && !charge.tookMoney() && askedAt < seenAt)) {
                continue;
            }
        }
        changed.push_back(std::move(charge));
    }
    write(changed);
    saveReturns(refunds, disputes);
    transaction.commit();
}

void ChargeStore::saveReturns(const std::vector<Refund>& refunds, const std::vector<Dispute>& disputes) {
    if (refunds.empty() && disputes.empty()) {
        return;
    }
    Transaction transaction(m_workspace.connection());
    m_workspace.nextNumber(revisionCounter, 0);
    auto touched = writeReturns(m_workspace, "refunds", refundColumns, refunds, readRefundRow);
    append(touched, writeReturns(m_workspace, "disputes", disputeColumns, disputes, readDisputeRow));
    write(byId(touched));
    transaction.commit();
}

void ChargeStore::write(const std::vector<Charge>& charges) {
    if (charges.empty()) {
        return;
    }
    std::int64_t revision =
        m_workspace.nextNumber(revisionCounter, std::ssize(charges)) - std::ssize(charges);
    const Moment now = currentTime();
    upsert(m_workspace, "charges", "id", fill("%1, seen_at, revision", chargeColumns),
           pluck(charges, [&](const Charge& charge) {
               Values row = toRow(charge);
               row.insert(row.end(), {now, ++revision});
               return row;
           }));
    writeHints(charges);
    // What verify said of a reference no longer holds once its charge has changed.
    m_workspace.connection().execute(m_workspace.sql("DELETE FROM @unpaid_references WHERE reference IN ?"),
                                     {pluck(charges, &Charge::reference)});
}

void ChargeStore::writeHints(const std::vector<Charge>& charges) {
    std::vector<Values> rows;
    for (const Charge& charge : charges) {
        for (const OrderId& order : m_matcher.namedOrders(charge)) {
            rows.push_back({order, charge.id});
        }
    }
    insertInto(m_workspace, "named_orders", "order_id, charge_id", rows, "ON CONFLICT DO NOTHING");
}

void ChargeStore::followMatcher() {
    // Names are only ever added, so consoles with different patterns can share one workspace.
    const QString setting = fill("%1 %2", patternsSetting, m_matcher.signature());
    std::int64_t indexed = m_workspace.setting(setting).value_or("0").toLongLong();
    const bool isOnlyOne =
        m_workspace.connection().integer(
            m_workspace.sql(
                "SELECT count(*) FROM @settings WHERE name LIKE 'reference_patterns %' AND name <> ?"),
            {setting}) == 0;
    if (isOnlyOne) {
        if (!m_workspace.setting(setting)) {
            m_workspace.setSetting(setting, "0");
        }
        return;
    }
    for (Changes changes; !(changes = changedSince(indexed, rebuildBatch)).charges.empty();) {
        Transaction transaction(m_workspace.connection());
        writeHints(changes.charges);
        indexed = changes.revision;
        m_workspace.setSetting(setting, toText(indexed));
        transaction.commit();
    }
}

std::vector<Charge> ChargeStore::select(const QString& condition, const Values& values) {
    auto charges = m_workspace.connection().rows(
        m_workspace.sql(fill("SELECT %1 FROM @charges WHERE %2", chargeColumns, condition)), values,
        readChargeRow);
    attachReturns(charges);
    return charges;
}

void ChargeStore::attachReturns(std::vector<Charge>& charges) {
    if (charges.empty()) {
        return;
    }
    std::ranges::sort(charges, {}, &Charge::id);
    const auto ids = pluck(charges, &Charge::id);
    const auto owner = [&](TransactionId id) {
        return std::ranges::lower_bound(charges, id, {}, &Charge::id);
    };
    for (const Refund& refund : returnsOf(m_workspace, "refunds", refundColumns, ids, readRefundRow)) {
        owner(refund.transaction)->refunds.push_back(refund);
    }
    for (const Dispute& dispute : returnsOf(m_workspace, "disputes", disputeColumns, ids, readDisputeRow)) {
        owner(dispute.transaction)->disputes.push_back(dispute);
    }
}

std::vector<Charge> ChargeStore::byId(const std::vector<TransactionId>& ids) {
    return ids.empty() ? std::vector<Charge>() : select("id IN ?", {ids});
}

std::vector<Charge> ChargeStore::byReference(const std::vector<Reference>& references) {
    return references.empty() ? std::vector<Charge>() : select("reference IN ?", {references});
}

std::vector<Charge> ChargeStore::byEmail(const Email& email) {
    return select("email = ?", {email});
}

std::vector<Charge> ChargeStore::byCard(const QString& last4, std::int64_t amountMinor) {
    return select("last4 = ? AND last4 <> '' AND (amount = ? OR requested = ?)",
                  {last4, amountMinor, amountMinor});
}

std::vector<TransactionId> ChargeStore::selectIds(const QString& statement, const Values& values) {
    return m_workspace.connection().rows(m_workspace.sql(statement), values, [](const Row& row) {
        return TransactionId{static_cast<std::uint64_t>(row.integer(0))};
    });
}

std::vector<TransactionId> ChargeStore::naming(const std::vector<OrderId>& ids) {
    return selectIds("SELECT charge_id FROM @named_orders WHERE order_id IN ?", {ids});
}

ChargeStore::Changes ChargeStore::changedSince(std::int64_t revision, int limit) {
    Changes changes{.revision = revision};
    m_workspace.connection().query(
        m_workspace.sql(fill("SELECT %1, revision FROM @charges WHERE revision > ? ORDER BY revision LIMIT ?",
                             chargeColumns)),
        {revision, limit}, [&](const Row& row) {
            changes.charges.push_back(readChargeRow(row));
            changes.revision = row.integer(chargeColumnCount);
        });
    attachReturns(changes.charges);
    return changes;
}

std::int64_t ChargeStore::latestRevision() {
    return m_workspace.currentNumber(revisionCounter);
}

std::map<Reference, QString> ChargeStore::unpaidIn(Period period) {
    std::map<Reference, QString> statuses;
    m_workspace.connection().query(
        m_workspace.sql("SELECT reference, status FROM @charges WHERE took_money = 0 "
                        "AND created_at >= ? AND created_at < ?"),
        {period.from, period.to}, [&](const Row& row) { statuses.emplace(row.text(0), row.text(1)); });
    return statuses;
}

bool ChargeStore::hasMoreThan(std::int64_t count, Period period) {
    return m_workspace.connection()
        .integer(m_workspace.sql("SELECT 1 FROM @charges WHERE took_money IN (0, 1) AND created_at >= ? AND "
                                 "created_at < ? LIMIT 1 OFFSET ?"),
                 {period.from, period.to, count})
        .has_value();
}

std::optional<Moment> ChargeStore::oldestUnfinishedReturn() {
    const auto oldest = m_workspace.connection().integer(
        m_workspace.sql("SELECT min(created_at) FROM (SELECT created_at FROM @refunds WHERE is_final = 0 "
                        "UNION ALL SELECT created_at FROM @disputes WHERE is_final = 0) AS unfinished"));
    return oldest ? std::optional(Moment(Duration(*oldest))) : std::nullopt;
}

} // namespace chargeonce
