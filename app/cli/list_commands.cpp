#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/keys/key_reports.h"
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

bool listGuardedKeys(Session& session, const KeyFilter& filter, int limit, Report& report) {
    const Moment now = currentTime();
    const Page<KeyRecord> page = listKeys(session, filter, {.limit = limit});
    QJsonArray keys;
    std::vector<QStringList> rows;
    for (const KeyRecord& key : page.rows) {
        const KeyState state = key.stateAt(now);
        keys.append(QJsonObject{{"key", key.id.key},
                                {"method", key.id.method},
                                {"path", key.id.path},
                                {"state", codeOf(state)},
                                {"claimed_at", toJson(key.claimedAt)},
                                {"expires_at", toJson(key.expiresAt)},
                                {"fingerprint", key.fingerprint},
                                {"response_status", key.response ? key.response->status : QJsonValue()},
                                {"note", toJson(key.note)}});
        rows.push_back({key.id.key, key.id.route(), labelOf(state), durationText(key.age(now)),
                        state == KeyState::Expired ? QString() : durationText(key.timeLeft(now)),
                        key.fingerprint.left(12), key.response ? toText(key.response->status) : QString(),
                        key.note});
    }
    report.json = {{"source", "guard"}, {"keys", keys}};
    reportHitRate(session, now, report);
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
    const bool hasMore =
        hasGuardedTraffic(call.session())
            ? listGuardedKeys(call.session(), {.state = state, .search = search}, limit, report)
            : listReferences(call, {.state = state, .search = search}, limit, report);
    report.json["has_more"] = hasMore;
    if (report.json["keys"].toArray().isEmpty()) {
        report.text.line("No keys to list.");
    }
    printIfMore(hasMore, report.text);
}

void runAudit(Invocation& call, Report& report) {
    const PageRequest request{.limit = call.limit()};
    const Page<AuditEntry> page = call.session().audit().list(call.value("search"), request);
    report.json = {{"entries", toJson(page.rows)}, {"has_more", page.next.has_value()}};
    if (page.rows.empty()) {
        report.text.line(call.has("search") ? "No audit entry matches." : "The audit log is empty.");
    }
    printAuditEntries(page.rows, call.zone(), report.text);
    printIfMore(page.next.has_value(), report.text);
}

} // namespace chargeonce::cli
