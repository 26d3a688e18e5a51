#include "models/findings/alert_news.h"

#include "models/session/session.h"

namespace chargeonce {

std::int64_t AlertNews::total() const {
    std::int64_t sum = 0;
    for (const auto& [kind, count] : counts) {
        sum += count;
    }
    return sum;
}

void AlertNews::add(const AlertNews& more) {
    for (const auto& [kind, count] : more.counts) {
        counts[kind] += count;
    }
    if (more.worst && (!worst || more.worst->severity > worst->severity)) {
        worst = more.worst;
    }
}

NewsRead readAlertNews(Session& session, const std::set<Raising>& known) {
    using enum AlertState;
    NewsRead read;
    std::optional<AlertId> worst;
    const Workspace workspace = session.workspace();
    // Dismissed ones are remembered too, so that reopening one is not news.
    workspace.connection().query(
        workspace.sql("SELECT id, raised_at, kind, state FROM @alerts WHERE state IN ? AND severity IN ? "
                      "ORDER BY urgency DESC"),
        {QStringList{codeOf(New), codeOf(Acknowledged), codeOf(Dismissed)},
         QStringList{codeOf(Severity::High), codeOf(Severity::Critical)}},
        [&](const Row& row) {
            const Raising raising(AlertId{row.integer(0)}, row.moment(1));
            read.known.insert(raising);
            const auto kind = fromCode<FindingKind>(row.text(2));
            if (kind && row.text(3) == codeOf(New) && !known.contains(raising)) {
                ++read.news.counts[*kind];
                worst = worst.value_or(raising.first);
            }
        });
    if (const auto alert = worst ? session.alerts().find(*worst) : std::nullopt) {
        read.news.worst = alert->finding;
    }
    return read;
}

} // namespace chargeonce
