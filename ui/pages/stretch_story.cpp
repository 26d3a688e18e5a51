#include "ui/pages/stretch_story.h"

#include "models/items/table_row.h"
#include "models/keys/key_count_store.h"
#include "models/session/session.h"

#include <ranges>

namespace chargeonce {

QString readStretchStory(Session& session, Period stretch, const QString& route) {
    constexpr int mostRoutes = 3;
    KeyCountStore store(session.workspace());
    KeyCounts total;
    std::multimap<std::int64_t, QString, std::greater<>> routesByHits;
    for (const auto& [name, counts] : store.totalsByRoute(stretch)) {
        if (route.isEmpty() || name == route) {
            total += counts;
            routesByHits.emplace(counts.hits, name);
        }
    }
    if (total.hits == 0) {
        return "no repeat was answered from a stored response.";
    }
    QStringList shares;
    for (const auto& [hits, name] : routesByHits | std::views::take(mostRoutes)) {
        if (hits > 0) {
            shares.append(fill("%1 on %2", groupedText(hits), name));
        }
    }
    QString story = fill("%1 in %2 (%3).", counted(total.hits, "repeat"),
                         counted(total.hits + total.misses, "request"), shares.join(", "));
    for (const KeyRepeats& busiest : store.busiestKeys(stretch, route, 1)) {
        story += fill(" The most repeated key is %1.", busiest.key);
    }
    return story;
}

} // namespace chargeonce
