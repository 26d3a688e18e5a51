#include "models/settlements/settlement_store.h"

#include "models/core/collections.h"
#include "models/workspace/sync_state.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr auto coverageSetting = "synced_settlements";
constexpr auto denialSetting = "settlements_denied";
constexpr auto columns = "id, status, currency, processed, fees, deductions, paid_out, settled_at, is_live, "
                         "listed_count, listed_amount, listed_fees, listed_split_shares, has_totals";

SettlementStore::Stored readStored(const Row& row) {
    const Currency currency = Currency::parse(row.view(2)).value_or(Currency());
    const auto money = [&](int column) { return Money{row.optionalInteger(column).value_or(0), currency}; };
    return {.payout = {.settlement = {.id = static_cast<SettlementId>(row.integer(0)),
                                      .status = row.text(1),
                                      .processed = money(3),
                                      .fees = money(4),
                                      .deductions = money(5),
                                      .paidOut = money(6),
                                      .settledAt = row.moment(7),
                                      .isLive = row.integer(8) != 0,
                                      .hasTotals = row.integer(13) != 0},
                       .transactions = row.optionalInteger(9).value_or(0),
                       .gross = money(10),
                       .fees = money(11),
                       .splitShares = row.isNull(12) ? std::nullopt : std::optional(money(12)),
                       .ofPeriod = {0, currency}},
            .hasAllCharges = !row.isNull(9)};
}

} // namespace

std::vector<SettlementStore::Stored> SettlementStore::since(Moment from) {
    return m_workspace.connection().rows(
        m_workspace.sql(fill(
            "SELECT %1 FROM @settlements WHERE settled_at >= ? ORDER BY settled_at DESC, id DESC", columns)),
        {from}, readStored);
}

void SettlementStore::begin(const Settlement& settlement) {
    Transaction transaction(m_workspace.connection());
    remove(settlement.id);
    upsert(m_workspace, "settlements", "id", columns,
           {{valueOf(settlement.id), settlement.status, settlement.paidOut.currency.code(),
             settlement.processed.minor, settlement.fees.minor, settlement.deductions.minor,
             settlement.paidOut.minor, settlement.settledAt, settlement.isLive, std::nullopt, std::nullopt,
             std::nullopt, std::nullopt, settlement.hasTotals}});
    transaction.commit();
}

void SettlementStore::addCharges(SettlementId id, const std::vector<Charge>& charges) {
    upsert(m_workspace, "settled_charges", "charge_id, settlement_id",
           "charge_id, settlement_id, reference, amount, fees, paid_at, merchant_share",
           pluck(distinct(charges, &Charge::id), [id](const Charge& charge) {
               return Values{charge.id,
                             valueOf(id),
                             charge.reference,
                             charge.amount.minor,
                             charge.feesMinor.value_or(0),
                             charge.happenedAt(),
                             charge.shareMinor};
           }));
}

void SettlementStore::finish(SettlementId id) {
    // A payout's own list may not show a split that the transaction list or a webhook did.
    const QString storedShare = "(SELECT c.merchant_share FROM @charges c WHERE c.id = s.charge_id)";
    m_workspace.connection().execute(
        m_workspace.sql(fill("UPDATE @settled_charges AS s SET merchant_share = %1 WHERE s.settlement_id = ? "
                             "AND s.merchant_share IS NULL AND %1 IS NOT NULL",
                             storedShare)),
        {valueOf(id)});
    m_workspace.connection().execute(
        m_workspace.sql(
            "UPDATE @settlements SET (listed_count, listed_amount, listed_fees, listed_split_shares) = "
            "(SELECT count(*), sum(s.amount), sum(s.fees), sum(s.amount - s.fees - s.merchant_share) "
            "FROM @settled_charges s WHERE s.settlement_id = ?) WHERE id = ?"),
        {valueOf(id), valueOf(id)});
}

void SettlementStore::setStatus(const Settlement& settlement) {
    m_workspace.connection().execute(m_workspace.sql("UPDATE @settlements SET status = ? WHERE id = ?"),
                                     {settlement.status, valueOf(settlement.id)});
}

void SettlementStore::remove(SettlementId id) {
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    connection.execute(m_workspace.sql("DELETE FROM @settlements WHERE id = ?"), {valueOf(id)});
    connection.execute(m_workspace.sql("DELETE FROM @settled_charges WHERE settlement_id = ?"),
                       {valueOf(id)});
    transaction.commit();
}

std::optional<Period> SettlementStore::coverage() {
    const auto periods = decodePeriods(m_workspace.setting(coverageSetting).value_or(""));
    return periods.empty() ? std::nullopt : std::optional(periods.front());
}

void SettlementStore::setCoverage(Period period) {
    m_workspace.setSetting(coverageSetting, encodePeriods({period}));
}

QString SettlementStore::denial() {
    return m_workspace.setting(denialSetting).value_or("");
}

void SettlementStore::setDenial(const QString& reason) {
    m_workspace.setSetting(denialSetting, reason);
}

} // namespace chargeonce
