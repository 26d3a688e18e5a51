#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/keys/key_release.h"
#include "models/keys/key_reports.h"
#include "models/keys/key_upkeep.h"
#include "models/keys/reference_keys.h"

#include <ranges>

namespace chargeonce::cli {
namespace {

using enum Printout::Align;

void reportHitRate(Session& session, Moment now, Report& report) {
    const KeyCounts counts = readKeySeries(session, {now - 24h, now}, 1min).total;
    const std::optional<double> rate = counts.hitRate();
    report.json["last_24_hours"] = QJsonObject{{"hits", qint64{counts.hits}},
                                               {"misses", qint64{counts.misses}},
                                               {"conflicts", qint64{counts.conflicts}},
                                               {"mismatches", qint64{counts.mismatches}},
                                               {"hit_rate", rate ? *rate : QJsonValue()}};
    report.text.line(rate ? fill("Hit rate in the last 24 hours: %1% (%2 in %3).",
                                 QString::number(*rate * 100, 'f', 1), counted(counts.hits, "hit"),
                                 counted(counts.hits + counts.misses, "request"))
                          : "No hits or misses in the last 24 hours.");
}

bool hasStatus(const KeyRecord& key) {
    return key.response && key.response->status != 0;
}

QJsonObject keyJson(const KeyRecord& key, Moment now) {
    return {{"key", key.id.key},
            {"method", key.id.method},
            {"path", key.id.path},
            {"state", codeOf(key.stateAt(now))},
            {"claimed_at", key.hasClaimTime() ? toJson(key.claimedAt) : QJsonValue()},
            {"expires_at", key.hasExpiry() ? toJson(key.expiresAt) : QJsonValue()},
            {"fingerprint", key.fingerprint},
            {"response_status", hasStatus(key) ? key.response->status : QJsonValue()},
            {"note", toJson(key.note)}};
}

bool listGuardedKeys(Session& session, const KeyFilter& filter, int limit, Report& report) {
    const Moment now = currentTime();
    const Page<KeyRecord> page = listKeys(session, filter, {.limit = limit});
    QJsonArray keys;
    std::vector<QStringList> rows;
    for (const KeyRecord& key : page.rows) {
        const KeyState state = key.stateAt(now);
        keys.append(keyJson(key, now));
        rows.push_back(
            {key.id.key, key.id.route(), labelOf(state),
             key.hasClaimTime() ? durationText(key.age(now)) : QString(),
             state == KeyState::Expired || !key.hasExpiry() ? QString() : durationText(key.timeLeft(now)),
             key.fingerprint.left(12), hasStatus(key) ? toText(key.response->status) : QString(), key.note});
    }
    if (const QString notice = foreignKeysNotice(session.profile()); notice.isEmpty()) {
        report.json = {{"source", "guard"}, {"keys", keys}};
        reportHitRate(session, now, report);
    } else {
        report.json = {{"source", codeOf(session.profile().keys.layout)}, {"keys", keys}, {"note", notice}};
        report.text.line(notice);
    }
    report.text.table({{"Key"},
                       {"Route"},
                       {"State"},
                       {"Age", Right},
                       {"Time left", Right},
                       {"Fingerprint"},
                       {"Response"},
                       {"Note"}},
                      rows);
    return page.next.has_value();
}

bool listReferences(Invocation& call, const ReferenceKeyFilter& filter, int limit, Report& report) {
    std::vector<ReferenceKey> found;
    PageRequest request;
    // A filtered page may come short, so the walk goes on until there is one key too many.
    do {
        call.progress()(fill("Reading orders: %1 so far", counted(std::ssize(found), "key")));
        const Page<ReferenceKey> page = listReferenceKeys(call.session(), filter, request);
        found.insert(found.end(), page.rows.begin(), page.rows.end());
        request.after = page.next;
    } while (request.after && std::ssize(found) <= limit);

    QJsonArray keys;
    std::vector<QStringList> rows;
    for (const ReferenceKey& key : found | std::views::take(limit)) {
        keys.append(QJsonObject{{"key", key.order.reference.text()},
                                {"state", codeOf(key.state)},
                                {"order", toJson(key.order)},
                                {"note", key.explanation}});
        rows.push_back({key.order.reference.text(), labelOf(key.state), key.order.id.text(),
                        amountText(key.order.total), key.explanation});
    }
    report.json = {{"source", "references"}, {"keys", keys}};
    report.text.line(
        "Paystack references as idempotency keys, as of the last scan. Hit rates need the gateway.");
    report.text.table({{"Reference"}, {"State"}, {"Order"}, {"Total", Right}, {"Why"}}, rows);
    return std::ssize(found) > limit;
}

} // namespace

void runKeysList(Invocation& call, Report& report) {
    const int limit = call.limit();
    const auto state =
        call.has("state") ? std::optional(chosen<KeyState>("state", call.value("state"))) : std::nullopt;
    const QString search = call.value("search");
    const QString route = call.value("route");
    const bool hasMore =
        hasGuardedTraffic(call.session()) || !route.isEmpty()
            ? listGuardedKeys(call.session(), {.state = state, .route = route, .search = search}, limit,
                              report)
            : listReferences(call, {.state = state, .search = search}, limit, report);
    report.json["has_more"] = hasMore;
    if (report.json["keys"].toArray().isEmpty()) {
        report.text.line("No keys to list.");
    }
    printIfMore(hasMore, report.text);
}

void runKeysRelease(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const KeyId id{call.arguments()[0].toUpper(), call.arguments()[1], call.arguments()[2]};
    announceMode(call, report.text);
    const bool isPreview = !call.has("yes");
    const ReleaseReport release =
        isPreview ? previewRelease(call.session(), id) : releaseKey(call.session(), id, reason);
    const bool wouldAct = isPreview && release.outcome == ReleaseOutcome::Released;
    report.json = {{"outcome", wouldAct ? "would_release" : codeOf(release.outcome)},
                   {"preview", isPreview},
                   {"summary", release.summary},
                   {"steps", QJsonArray::fromStringList(release.steps)},
                   {"warnings", QJsonArray::fromStringList(release.warnings)},
                   {"key", release.key ? keyJson(*release.key, currentTime()) : QJsonValue()}};
    report.text.line(fill("%1: %2", id.text(), wouldAct ? "Can go ahead" : labelOf(release.outcome)));
    report.text.line(release.summary);
    report.text.list("It will:", wouldAct ? release.steps : QStringList());
    report.text.list("Note:", release.warnings);
    explainPreview(call, report.text);
    report.needsAttentionIf(release.outcome != ReleaseOutcome::Released);
}

void runKeysPurge(Invocation& call, Report& report) {
    const PurgeReport purged = purgeKeys(call.session());
    report.json = {{"keys", qint64{purged.keys}}, {"counters", qint64{purged.counters}}};
    report.text.line(fill("Purged %1 and %2.", counted(purged.keys, "expired key"),
                          counted(purged.counters, "old counter")));
}

} // namespace chargeonce::cli
