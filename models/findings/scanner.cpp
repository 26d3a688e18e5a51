#include "models/findings/scanner.h"

#include "models/core/every_row.h"
#include "models/core/version.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/shop/mirror_rows.h"
#include "models/workspace/sync_state.h"

#include <QLockFile>
#include <QUuid>

namespace chargeonce {
namespace {

constexpr int batchSize = 4000;
constexpr auto rulesNote = "judged_under";
constexpr auto revisionNote = "judged_revision";
constexpr auto coverageNote = "judged_coverage";
/// The name of a workspace counter that only this mirror raises, and its last value. If they part, the
/// workspace was replaced or restored, and its alerts are not the ones that we judged.
constexpr auto counterNote = "workspace_counter";
constexpr auto countNote = "workspace_count";

Subjects subjectsOf(const std::vector<Finding>& findings) {
    Subjects subjects;
    for (const Finding& finding : findings) {
        append(subjects.orders, finding.orderIds);
        append(subjects.references, finding.references);
    }
    return subjects;
}

} // namespace

ShopTraits traitsOf(Session& session) {
    const ShopLayout& layout = session.shop().layout();
    return {session.matcher(), layout.orders().email.has_value(), layout.markers().has_value()};
}

Assessment assessNow(Session& session, const Evidence& evidence) {
    RuleContext context{traitsOf(session), currentTime()};
    Assessment assessment = assess(evidence, context);
    auto inDoubt = pluck(assessment.unconfirmed, &Order::reference);
    append(inDoubt, pluck(assessment.partlySeen, &Order::reference));
    if (!inDoubt.empty()) {
        context.verifiedUnpaid = SyncState(session.workspace()).verifiedUnpaid(inDoubt);
    }
    return context.verifiedUnpaid.empty() ? assessment : assess(evidence, context);
}

struct Scanner::Judgement {
    Assessment assessment;
    std::vector<OrderId> orders;
    std::vector<Finding> toRaise;
    std::vector<Alert> toClose;
    Subjects doubts; ///< The orders whose state decides what is raised or closed.
};

Scanner::Judgement Scanner::weigh(const Seed& seed) {
    Gatherer gatherer(m_session.mirror(), m_session.charges(), m_session.matcher());
    seed(gatherer);
    // An alert is only ever judged whole, even if its records have since drifted apart.
    std::vector<Alert> alerts;
    for (std::size_t known = 0;; known = alerts.size()) {
        gatherer.gather();
        alerts = filtered(m_session.alerts().naming(gatherer.soughtOrders(), gatherer.soughtReferences()),
                          [](const Alert& alert) { return !isOperational(alert.finding.kind); });
        if (alerts.size() == known) {
            break;
        }
        gatherer.add(subjectsOf(pluck(alerts, &Alert::finding)));
    }
    Evidence& evidence = gatherer.gather();
    Judgement judgement{assessNow(m_session, evidence), gatherer.soughtOrders()};

    // Markers only explain why an order stayed open, so they are read for those orders alone.
    const auto unfulfilled = filtered(judgement.assessment.findings, [](const Finding& finding) {
        return finding.kind == FindingKind::PaidNotFulfilled;
    });
    evidence.markers =
        m_session.mirror().markersFor(m_session.charges().byReference(subjectsOf(unfulfilled).references));
    if (!evidence.markers.empty()) {
        judgement.assessment = assessNow(m_session, evidence);
    }

    std::map<std::pair<FindingKind, QString>, Alert> stored;
    for (Alert& alert : alerts) {
        stored[{alert.finding.kind, alert.finding.anchor}] = std::move(alert);
    }
    for (const Finding& finding : judgement.assessment.findings) {
        const auto old = stored.extract({finding.kind, finding.anchor});
        if (old.empty() || old.mapped().finding != finding) {
            judgement.toRaise.push_back(finding);
        }
    }
    judgement.toClose = pluck(stored, [](const auto& entry) { return entry.second; });

    judgement.doubts = subjectsOf(judgement.toRaise);
    append(judgement.doubts.orders, subjectsOf(pluck(judgement.toClose, &Alert::finding)).orders);
    for (const Charge& charge : m_session.charges().byReference(judgement.doubts.references)) {
        append(judgement.doubts.orders, m_session.matcher().namedOrders(charge));
    }
    const std::unordered_set<Reference> placed = [&] {
        const auto references = pluck(evidence.orders, &Order::reference);
        return std::unordered_set<Reference>(references.begin(), references.end());
    }();
    std::erase_if(judgement.doubts.references,
                  [&](const Reference& reference) { return placed.contains(reference); });
    return judgement;
}

void Scanner::judge(const Seed& seed) {
    Mirror& mirror = m_session.mirror();
    mirror.setNote(countNote,
                   toText(m_session.workspace().nextNumber(mirror.note(counterNote).value_or(""))));
    Judgement judgement = weigh(seed);
    if (!judgement.toRaise.empty() || !judgement.toClose.empty()) {
        // The mirror may be minutes behind on these rows; nothing is raised or closed on its word alone.
        m_updater.refresh(judgement.doubts.orders, judgement.doubts.references);
        judgement = weigh(seed);
        Transaction transaction(m_session.workspace().connection());
        m_session.alerts().close(pluck(judgement.toClose, &Alert::id));
        m_session.alerts().raise(judgement.toRaise);
        transaction.commit();
    }
    RecheckQueue queue(mirror);
    Transaction transaction(mirror.connection());
    auto toVerify =
        filtered(judgement.assessment.unconfirmed, [this](const Order& order) { return isCovered(order); });
    append(toVerify, judgement.assessment.partlySeen);
    queue.setUnconfirmed(judgement.orders, toVerify);
    for (const auto& [reference, dueAt] : judgement.assessment.waiting) {
        queue.add({.references = {reference}}, dueAt);
    }
    transaction.commit();
    append(m_judgedOrders, pluck(judgement.orders, std::hash<OrderId>()));
}

bool Scanner::isCovered(const Order& order) const {
    const auto isCoveredTime = [this](std::optional<Moment> time) {
        return time && (*time > currentTime() || std::ranges::any_of(m_coverage, [&](Period period) {
                   return period.contains(*time);
               }));
    };
    return (!order.createdAt && !order.paidAt) || isCoveredTime(order.createdAt) ||
           isCoveredTime(order.paidAt);
}

void Scanner::startOverIfRulesChanged() {
    const MatchingSettings& matching = m_session.profile().matching;
    const QString rules =
        (QStringList{version(), m_session.workspace().identity()} + matching.referencePatterns +
         QStringList("|") + matching.placeholderEmails + QStringList("|") + matching.ignoredReferences)
            .join('\n');
    Mirror& mirror = m_session.mirror();
    const auto count = m_session.workspace().currentNumber(mirror.note(counterNote).value_or(""));
    if (mirror.note(rulesNote) == rules && mirror.note(countNote) == toText(count)) {
        return;
    }
    Transaction transaction(mirror.connection());
    const AlertFilter unclosed{.states = {AlertState::New, AlertState::Acknowledged, AlertState::Dismissed}};
    const auto alerts =
        everyRow([&](const PageRequest& request) { return m_session.alerts().list(unclosed, request); });
    RecheckQueue(mirror).add(subjectsOf(pluck(alerts, &Alert::finding)));
    mirror.setNote(counterNote, "judged by " + QUuid::createUuid().toString());
    mirror.setNote(countNote, "0");
    mirror.setNote(revisionNote, "0");
    mirror.setNote(coverageNote, "");
    mirror.setNote(rulesNote, rules);
    transaction.commit();
}

/// A fulfilled order that no charge leads to is only found from the shop's side.
void Scanner::judgeNewlyCoveredOrders() {
    Mirror& mirror = m_session.mirror();
    const auto judged = decodePeriods(mirror.note(coverageNote).value_or(""));
    if (judged == m_coverage) {
        return;
    }
    std::vector<Period> periods;
    for (const Period& period : m_coverage) {
        append(periods, gapsIn(period, judged));
    }
    if (judged.empty()) {
        periods.push_back({Moment::min(), earliestDatedPosition});
        periods.push_back({currentTime(), Moment::max()});
    }
    const auto done = distinct(std::exchange(m_judgedOrders, {}));
    for (const Period& period : periods) {
        Connection::Listing listing{"id", "orders", "position", "rowid"};
        listing.where("state = ? AND reference <> '' AND position >= ? AND position < ?",
                      {static_cast<int>(OrderState::Fulfilled), period.from, period.to});
        PageRequest request{.limit = batchSize};
        do {
            const auto page = mirror.connection().page(listing, request,
                                                       [](const Row& row) { return OrderId(row.text(0)); });
            const auto ids = filtered(page.rows, [&](const OrderId& id) {
                return !std::ranges::binary_search(done, std::hash<OrderId>()(id));
            });
            if (!ids.empty()) {
                judge([&](Gatherer& gatherer) { gatherer.add(Subjects{.orders = ids}); });
            }
            request.after = page.next;
        } while (request.after);
    }
    mirror.setNote(coverageNote, encodePeriods(m_coverage));
}

bool Scanner::judgeChanges(const Progress& progress) {
    Mirror& mirror = m_session.mirror();
    // Two scanners taking turns could store an older judgement over a newer one.
    QLockFile turn(mirror.connection().url().database + ".lock");
    turn.setStaleLockTime(0);
    while (!turn.tryLock(100) && turn.error() == QLockFile::LockFailedError) {
        m_session.cancellation().check();
    }
    startOverIfRulesChanged();
    m_coverage = SyncState(m_session.workspace()).coverage();
    m_judgedOrders.clear();

    std::int64_t count = 0;
    for (std::int64_t revision = mirror.note(revisionNote).value_or("0").toLongLong();;) {
        const auto changes = m_session.charges().changedSince(revision, batchSize);
        if (changes.charges.empty()) {
            break;
        }
        judge([&](Gatherer& gatherer) { gatherer.add(changes.charges); });
        revision = changes.revision;
        mirror.setNote(revisionNote, toText(revision));
        if (count += std::ssize(changes.charges); count >= batchSize) {
            progress(fill("Checking: %1 so far", counted(count, "charge")));
        }
    }
    judgeNewlyCoveredOrders();
    RecheckQueue queue(mirror);
    for (RecheckQueue::Batch batch; !(batch = queue.due(currentTime(), batchSize)).entries.empty();) {
        judge([&](Gatherer& gatherer) { gatherer.add(batch.subjects); });
        queue.remove(batch);
        count += std::ssize(batch.entries);
    }
    m_judgedOrders = {};
    return count > 0;
}

int confirmUnpaidOrders(Session& session, int limit, const Progress& progress) {
    RecheckQueue queue(session.mirror());
    const auto references = queue.unconfirmed(limit);
    int done = 0;
    for (const Reference& reference : references) {
        progress(fill("Verifying references that our copy shows no payment for: %1 of %2", ++done,
                      references.size()));
        Sync(session, session.backgroundPaystack()).confirm(reference);
        queue.add({.references = {reference}});
    }
    return done;
}

} // namespace chargeonce
