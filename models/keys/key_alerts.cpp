#include "models/keys/key_alerts.h"

#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/findings/operational_alerts.h"
#include "models/keys/key_count_store.h"
#include "models/keys/key_release.h"
#include "models/keys/open_key_store.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

using std::chrono::minutes;

constexpr std::size_t mostStuckAlerts = 100;
constexpr int namedKeys = 3;
/// The long one holds an alert steady; the short one sees a storm before the long one's average does.
constexpr auto stormWindows = std::to_array<minutes>({10min, 2min});
constexpr std::int64_t fewestRepeats = 20;
constexpr std::int64_t fewestUsualRequests = 20;
constexpr double smallestJump = 0.2;
constexpr auto everyRoute = "*";

Finding stuckFinding(const KeyRecord& key) {
    return {.kind = FindingKind::StuckKey,
            .anchor = key.id.text(),
            .severity = Severity::High,
            .span = {key.claimedAt, key.claimedAt},
            .advice = {
                fill("Key \"%1\" on %2 is stuck: its request has no answer.", key.id.key, key.id.route()),
                key.isOutcomeUnknown() ? key.note
                                       : "The gateway stopped, or lost its key store, while the request ran. "
                                         "It may have had effects.",
                "Check in the shop whether it ran. If it did not, release the key so that a retry runs it.",
                NextAction::ShowKeys}};
}

/// Oldest first.
std::vector<KeyRecord> stuckKeys(Session& session, Moment now) {
    const auto store = openKeyStore(session);
    auto stuck = filtered(everyRow([&](const PageRequest& request) {
                              return store->list({.state = KeyState::Pending}, request, now);
                          }),
                          [&](const KeyRecord& key) { return isStuck(key, session.profile(), now); });
    std::ranges::reverse(stuck);
    return stuck;
}

void checkStuckKeys(Session& session, Moment now, KeyCheck& check) {
    const AlertsByAnchor stored = unclosedAlerts(session, FindingKind::StuckKey);
    const auto stuck = attempt([&] { return stuckKeys(session, now); });
    if (!stuck) {
        session.cancellation().check();
        check.failure = stuck.error();
        check.notChecked.append("Stuck keys. " + stuck.error().message());
        return;
    }
    std::vector<Finding> findings;
    for (const KeyRecord& key : *stuck) {
        if (findings.size() < mostStuckAlerts || stored.contains(key.id.text())) {
            findings.push_back(stuckFinding(key));
        }
    }
    if (stuck->size() > findings.size()) {
        check.notChecked.append(
            fill("Beyond the oldest, %1 without an alert. They are among the pending keys.",
                 counted(std::ssize(*stuck) - std::ssize(findings), "stuck key")));
    }
    settleAlerts(session, stored, findings);
}

/// A retry that is turned away is a retry too.
std::int64_t repeatsIn(const KeyCounts& counts) {
    return counts.hits + counts.conflicts;
}

std::int64_t requestsIn(const KeyCounts& counts) {
    return repeatsIn(counts) + counts.misses;
}

double repeatShare(const KeyCounts& counts) {
    return static_cast<double>(repeatsIn(counts)) / static_cast<double>(requestsIn(counts));
}

QString percentText(double share) {
    return toText(qRound(share * 100)) + '%';
}

/// `route` is empty for all of them together. A storm that has an alert is measured against the day before
/// it began, so that a long one does not become its own normal.
std::optional<Finding> stormOn(KeyCountStore& store, const QString& route, const KeyCounts& recent,
                               Period window, const AlertsByAnchor& stored) {
    if (repeatsIn(recent) < fewestRepeats || repeatShare(recent) < smallestJump) {
        return std::nullopt;
    }
    const QString anchor = route.isEmpty() ? everyRoute : route;
    const Moment began = stored.contains(anchor) ? stored.at(anchor).finding.span.from : window.from;
    const KeyCounts usual = store.series({began - 24h, began}, 1min, route).total;
    const bool hasUsual = requestsIn(usual) >= fewestUsualRequests;
    if (hasUsual && repeatShare(recent) - repeatShare(usual) < smallestJump) {
        return std::nullopt;
    }
    QStringList busiest;
    for (const KeyRepeats& key : store.busiestKeys(window, route, namedKeys)) {
        busiest.append(fill("\"%1\"%2 (%3)", key.key, route.isEmpty() ? " on " + key.route : QString(),
                            counted(key.repeats, "repeat")));
    }
    return Finding{
        .kind = FindingKind::RetryStorm,
        .anchor = anchor,
        .severity = Severity::Medium,
        .span = {began, window.to},
        .advice = {fill("Retry storm on %1: %2 of requests are repeats, %3.",
                        route.isEmpty() ? "several routes" : route, percentText(repeatShare(recent)),
                        hasUsual ? "up from " + percentText(repeatShare(usual))
                                 : "with too little earlier traffic to compare"),
                   fill("%1 in the last %2, out of %3.%4", counted(repeatsIn(recent), "repeat"),
                        durationText(window.to - window.from), counted(requestsIn(recent), "request"),
                        busiest.isEmpty() ? QString() : fill(" Busiest keys: %1.", busiest.join(", "))),
                   "The repeats did not reach the shop. Look for a slow upstream, or a client that retries "
                   "without a pause.",
                   NextAction::ShowKeys}};
}

void checkStorms(Session& session, Moment now) {
    const AlertsByAnchor stored = unclosedAlerts(session, FindingKind::RetryStorm);
    KeyCountStore store(session.workspace());
    const Moment end = std::chrono::floor<minutes>(now) + 1min;
    std::vector<Finding> findings;
    std::optional<Finding> spread;
    for (const minutes width : stormWindows) {
        const Period window{end - width, end};
        const auto byRoute = store.totalsByRoute(window);
        KeyCounts total;
        for (const auto& [route, counts] : byRoute) {
            total += counts;
            if (!contains(findings, route, &Finding::anchor)) {
                if (auto storm = stormOn(store, route, counts, window, stored)) {
                    findings.push_back(std::move(*storm));
                }
            }
        }
        // Paths that hold an id spread one storm over many routes, each too quiet to notice.
        const auto isLoud = [](const auto& route) { return repeatsIn(route.second) >= fewestRepeats; };
        if (!spread && findings.empty() && std::ranges::none_of(byRoute, isLoud)) {
            spread = stormOn(store, {}, total, window, stored);
        }
    }
    if (findings.empty() && spread) {
        findings.push_back(*spread);
    }
    settleAlerts(session, stored, findings);
}

} // namespace

KeyCheck checkKeys(Session& session, Moment now) {
    KeyCheck check;
    if (session.profile().keys.layout == KeyLayout::Own) {
        checkStuckKeys(session, now, check);
        checkStorms(session, now);
    }
    return check;
}

KeyFilter keyFilterOf(const Finding& finding) {
    if (finding.kind == FindingKind::StuckKey) {
        const KeyId id = KeyId::fromText(finding.anchor);
        return {.route = id.route(), .search = id.key};
    }
    return {.route = finding.anchor == everyRoute ? QString() : finding.anchor};
}

} // namespace chargeonce
