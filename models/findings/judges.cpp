#include "models/findings/judges.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

/// A console asks several times a second.
constexpr Duration sightingGap = 1h;

QString digestOf(const QString& text) {
    return sha256(text.toUtf8()).toHex().left(16);
}

} // namespace

Judges::Judges(Workspace workspace, const QString& profile, const QString& settings)
    : m_workspace(workspace), m_settings(digestOf(settings)) {
    const QString own = digestOf(profile);
    const Moment now = currentTime();
    bool isOnRecord = false;
    workspace.connection().query(
        workspace.sql("SELECT profile, settings, seen_at FROM @judges WHERE seen_at > ? ORDER BY settings"),
        {now - judgeLife}, [&](const Row& row) {
            if (row.text(0) == own) {
                isOnRecord = row.text(1) == m_settings && row.moment(2) > now - sightingGap;
            } else if (row.text(1) != m_settings) {
                m_others.append(row.text(1));
            }
        });
    m_others.removeDuplicates();
    if (!isOnRecord) {
        upsert(workspace, "judges", "profile", "profile, settings, seen_at", {{own, m_settings, now}});
    }
}

void Judges::uphold(const std::vector<Finding>& findings) {
    insertInto(
        m_workspace, "alert_judges", "anchor, kind, settings",
        pluck(findings,
              [this](const Finding& each) { return Values{each.anchor, codeOf(each.kind), m_settings}; }),
        "ON CONFLICT DO NOTHING");
}

std::vector<Alert> Judges::withdraw(std::vector<Alert> alerts) {
    if (alerts.empty() || m_others.isEmpty()) {
        return alerts;
    }
    Connection& connection = m_workspace.connection();
    std::set<std::pair<QString, QString>> upheld;
    connection.query(
        m_workspace.sql("SELECT anchor, kind FROM @alert_judges WHERE anchor IN ? AND settings IN ?"),
        {toTexts(pluck(alerts, [](const Alert& alert) { return alert.finding.anchor; })), m_others},
        [&](const Row& row) { upheld.emplace(row.text(0), row.text(1)); });
    std::erase_if(alerts, [&](const Alert& alert) {
        const QString kind = codeOf(alert.finding.kind);
        const bool staysOpen = upheld.contains({alert.finding.anchor, kind});
        if (staysOpen) {
            connection.execute(
                m_workspace.sql("DELETE FROM @alert_judges WHERE anchor = ? AND kind = ? AND settings = ?"),
                {alert.finding.anchor, kind, m_settings});
        }
        return staysOpen;
    });
    return alerts;
}

void Judges::forget(const std::vector<Alert>& closed) {
    std::map<FindingKind, QStringList> anchors;
    for (const Alert& alert : closed) {
        anchors[alert.finding.kind].append(alert.finding.anchor);
    }
    for (const auto& [kind, ofKind] : anchors) {
        m_workspace.connection().execute(
            m_workspace.sql("DELETE FROM @alert_judges WHERE anchor IN ? AND kind = ?"),
            {ofKind, codeOf(kind)});
    }
}

} // namespace chargeonce
