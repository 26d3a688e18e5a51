#include "models/workspace/sync_state.h"

#include "models/core/collections.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr auto bookmarkSetting = "sync_bookmark";
constexpr auto outdatedSetting = "outdated_copy";
constexpr auto returnsSetting = "synced_returns";

QString encode(Period period) {
    return fill("%1 %2", period.from.time_since_epoch().count(), period.to.time_since_epoch().count());
}

Period decode(const QString& text) {
    const auto moment = [&](int index) {
        return Moment(Duration(text.section(' ', index, index).toLongLong()));
    };
    return {moment(0), moment(1)};
}

} // namespace

QString encodePeriods(const std::vector<Period>& periods) {
    return toTexts(pluck(periods, encode)).join(',');
}

std::vector<Period> decodePeriods(const QString& text) {
    return pluck(text.split(',', Qt::SkipEmptyParts), decode);
}

std::vector<Period> SyncState::coverage() {
    return m_workspace.connection().rows(
        m_workspace.sql("SELECT starts_at, ends_at FROM @synced_periods ORDER BY starts_at"), {},
        [](const Row& row) { return Period{row.moment(0), row.moment(1)}; });
}

void SyncState::addCoverage(Period period) {
    if (period.to <= period.from) {
        return;
    }
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    m_workspace.nextNumber("synced_periods");
    Period merged = period;
    connection.execute(m_workspace.sql("DELETE FROM @synced_periods WHERE starts_at <= ? AND ends_at >= ? "
                                       "RETURNING starts_at, ends_at"),
                       {period.to, period.from}, [&](const Row& row) {
                           merged = {std::min(merged.from, row.moment(0)),
                                     std::max(merged.to, row.moment(1))};
                       });
    connection.execute(m_workspace.sql("INSERT INTO @synced_periods (starts_at, ends_at) VALUES (?, ?)"),
                       {merged.from, merged.to});
    transaction.commit();
}

std::optional<SyncState::Bookmark> SyncState::bookmark() {
    const QString text = m_workspace.setting(bookmarkSetting).value_or("");
    return text.isEmpty() ? std::nullopt : std::optional(Bookmark{decode(text), text.section(' ', 2)});
}

void SyncState::setBookmark(const std::optional<Bookmark>& bookmark) {
    m_workspace.setSetting(bookmarkSetting,
                           bookmark ? encode(bookmark->period) + ' ' + bookmark->cursor : "");
}

std::optional<Period> SyncState::outdated() {
    const QString text = m_workspace.setting(outdatedSetting).value_or("");
    return text.isEmpty() ? std::nullopt : std::optional(decode(text));
}

void SyncState::setOutdated(std::optional<Period> span) {
    m_workspace.setSetting(outdatedSetting, span ? encode(*span) : "");
}

std::optional<Period> SyncState::returnsCoverage() {
    const auto text = m_workspace.setting(returnsSetting);
    return text ? std::optional(decode(*text)) : std::nullopt;
}

void SyncState::setReturnsCoverage(Period period) {
    m_workspace.setSetting(returnsSetting, encode(period));
}

std::set<Reference> SyncState::verifiedUnpaid(const std::vector<Reference>& references) {
    std::set<Reference> verified;
    m_workspace.connection().query(
        m_workspace.sql("SELECT reference FROM @unpaid_references WHERE reference IN ?"), {references},
        [&](const Row& row) { verified.emplace(row.text(0)); });
    return verified;
}

void SyncState::markVerifiedUnpaid(const Reference& reference, Moment at) {
    upsert(m_workspace, "unpaid_references", "reference", "reference, verified_at", {{reference, at}});
}

} // namespace chargeonce
