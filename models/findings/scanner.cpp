#include "models/findings/scanner.h"

#include "models/cases/case_loader.h"
#include "models/cases/part_payments.h"
#include "models/core/every_row.h"
#include "models/core/file_lock.h"
#include "models/core/platform.h"
#include "models/core/version.h"
#include "models/findings/open_questions.h"
#include "models/findings/remarks.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/shop/mirror_rows.h"
#include "models/workspace/sync_state.h"

#include <QSysInfo>
#include <QUuid>

#include <ranges>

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

constexpr auto judgesNote = "other_judges";
constexpr auto sharedNote = "shared_identifiers";

/// All that the rules depend on besides the records.
QString settingsOf(Session& session, const ShopTraits& traits) {
    const MatchingSettings& matching = session.profile().matching;
    // Colleagues reach one shop by different addresses.
    const QString mapping = QString(session.mirror().signature()).remove(session.profile().shopUrl.place());
    return (QStringList{mapping, toText(traits.mayHideOrders)} + matching.referencePatterns +
            QStringList("|") + matching.placeholderEmails + QStringList("|") + matching.ignoredReferences)
        .join('\n');
}

template <class Id>
bool isAmong(const std::vector<Id>& ids, const std::vector<Id>& all) {
    return ids.empty() || std::ranges::includes(distinct(all), distinct(ids));
}

/// The alert is about money that is held, and one of its charges has since given all of it back.
bool hasMoneyGoneBack(const Finding& finding, const std::unordered_set<Reference>& returned) {
    using enum FindingKind;
    return contains(std::array{DuplicateCharge, PossibleDuplicate, PaidButCancelled, OrphanPayment},
                    finding.kind) &&
           std::ranges::any_of(finding.references,
                               [&](const Reference& each) { return returned.contains(each); });
}

/// A charge whose own alert is dismissed is not refunded for another alert either.
void withholdDismissedRefunds(std::vector<Finding>& findings, const std::vector<Alert>& alerts) {
    for (const Alert& alert : filtered(alerts, blocksRefund)) {
        for (Finding& finding : findings) {
            if (finding.advice.action == NextAction::Refund && finding.kind != alert.finding.kind &&
                contains(alert.finding.references, finding.advice.reference)) {
                finding.advice.nextStep =
                    fill("Someone dismissed %1 about this charge. Read why, and reopen it before any refund.",
                         auditSubjectOf(alert.id));
                finding.advice.action = NextAction::LookUp;
            }
        }
    }
}

/// Those that were placed before the moment, and have a payment that was begun after it.
std::vector<OrderId> ordersPaidAcross(Moment edge, const Ties& ties) {
    std::vector<OrderId> ids;
    for (const Sale& sale : ties.sales) {
        const Order& order = *sale.orders.front();
        if (order.createdAt.value_or(edge) < edge &&
            std::ranges::any_of(sale.charges, [&](const Charge* charge) {
                return charge->tookMoney() && charge->createdAt >= edge && !ties.isRenewal(*charge);
            })) {
            ids.push_back(order.id);
        }
    }
    return ids;
}

bool areOrdersInSight(const Finding& finding, const Ties& ties) {
    return std::ranges::all_of(finding.orderIds,
                               [&](const OrderId& id) { return ties.saleOf(id) != nullptr; }) &&
           (!finding.orderIds.empty() || ties.saleOf(finding.references.front()) != nullptr);
}

Subjects subjectsOf(const std::vector<Finding>& findings) {
    Subjects subjects;
    for (const Finding& finding : findings) {
        append(subjects.orders, finding.orderIds);
        append(subjects.references, finding.references);
    }
    return subjects;
}

} // namespace

struct Scanner::Judgement {
    Assessment assessment;
    std::vector<OrderId> orders;
    std::vector<Finding> toRaise;
    std::vector<Alert> toClose;
    std::vector<Alert> settled;     ///< By a refund, whatever anyone's settings are.
    std::vector<OrderId> oldOrders; ///< Placed before the synced period, and paid within it.
    Subjects doubts;                ///< The orders whose state decides what is raised or closed.
};

Scanner::Judgement Scanner::weigh(CaseSeeds seeds) {
    // An alert is only ever judged whole, even if its records have since drifted apart.
    Case loaded = m_loader->load(seeds);
    std::vector<Alert> alerts;
    for (;; loaded = m_loader->load(seeds)) {
        alerts = filtered(m_session.alerts().naming(loaded.sought.orders, loaded.sought.references),
                          [](const Alert& alert) { return !isOperational(alert.finding.kind); });
        Subjects named = subjectsOf(pluck(alerts, &Alert::finding));
        if (isAmong(named.orders, loaded.sought.orders) &&
            isAmong(named.references, loaded.sought.references)) {
            break;
        }
        append(seeds.subjects.orders, std::move(named.orders));
        append(seeds.subjects.references, std::move(named.references));
    }
    Evidence& evidence = loaded.evidence;
    Judgement judgement{assessNow(m_session, evidence, loaded.ties), loaded.sought.orders};
    for (const Charge& charge : evidence.charges | std::views::drop(seeds.charges.size())) {
        m_judgedEarly.insert(charge.id);
    }

    // A console judges charges while its first sync is still reaching back.
    for (const Moment edge :
         {defaultSyncPeriod(currentTime()).from, m_coverage.empty() ? Moment() : m_coverage.back().from}) {
        append(judgement.oldOrders, ordersPaidAcross(edge, loaded.ties));
    }
    std::erase_if(judgement.oldOrders, [&](const OrderId& id) {
        return !m_coverage.empty() &&
               loaded.ties.saleOf(id)->orders.front()->createdAt >= m_coverage.back().from;
    });

    // Markers only explain why an order stayed open, so they are read for those orders alone.
    const auto unfulfilled = filtered(judgement.assessment.findings, [](const Finding& finding) {
        return finding.kind == FindingKind::PaidNotFulfilled;
    });
    evidence.markers =
        m_session.mirror().markersFor(m_session.charges().byReference(subjectsOf(unfulfilled).references));
    if (!evidence.markers.empty()) {
        judgement.assessment = assessNow(m_session, evidence, loaded.ties);
    }

    withholdDismissedRefunds(judgement.assessment.findings, alerts);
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
    std::unordered_set<Reference> returned;
    for (const Charge& charge : evidence.charges) {
        if (!stored.empty() && charge.tookMoney() && !charge.holdsMoney()) {
            returned.insert(charge.reference);
        }
    }
    for (const auto& [identity, alert] : stored) {
        if (hasMoneyGoneBack(alert.finding, returned)) {
            judgement.settled.push_back(alert);
        } else if (!m_loader->traits().mayHideOrders || areOrdersInSight(alert.finding, loaded.ties)) {
            judgement.toClose.push_back(alert);
        }
    }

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

void Scanner::store(const Judgement& judgement) {
    Transaction transaction(m_session.workspace().connection());
    auto closed = m_judges->withdraw(judgement.toClose);
    append(closed, judgement.settled);
    m_judges->forget(closed);
    m_session.alerts().close(pluck(closed, &Alert::id));
    m_session.alerts().raise(judgement.toRaise);
    m_judges->uphold(judgement.assessment.findings);
    transaction.commit();
}

void Scanner::judge(const CaseSeeds& seeds) {
    Mirror& mirror = m_session.mirror();
    mirror.setNote(countNote,
                   toText(m_session.workspace().nextNumber(mirror.note(counterNote).value_or(""))));
    Judgement judgement = weigh(seeds);
    if (!judgement.toRaise.empty() || !judgement.toClose.empty()) {
        // The mirror may be minutes behind on these rows; nothing is raised or closed on its word alone.
        m_updater.refresh(judgement.doubts.orders, judgement.doubts.references);
        const auto mismatched = filtered(
            judgement.toRaise, [](const Finding& each) { return each.kind == FindingKind::AmountMismatch; });
        adoptPartPayments(m_session, subjectsOf(mismatched).orders);
        judgement = weigh(seeds);
    }
    if (!judgement.assessment.findings.empty() || !judgement.toClose.empty() || !judgement.settled.empty()) {
        store(judgement);
    }
    RecheckQueue queue(mirror);
    Transaction transaction(mirror.connection());
    auto toVerify =
        filtered(judgement.assessment.unconfirmed, [this](const Order& order) { return isCovered(order); });
    append(toVerify, judgement.assessment.partlySeen);
    queue.setUnconfirmed(judgement.orders, toVerify);
    noteUnknownPlans(mirror, judgement.assessment.unknownPlans);
    noteOldOrders(mirror, judgement.oldOrders);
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

void Scanner::recheckAlerts() {
    const AlertFilter unclosed{.states = {AlertState::New, AlertState::Acknowledged, AlertState::Dismissed}};
    const auto alerts =
        everyRow([&](const PageRequest& request) { return m_session.alerts().list(unclosed, request); });
    RecheckQueue(m_session.mirror()).add(subjectsOf(pluck(alerts, &Alert::finding)));
}

void Scanner::startOverIfRulesChanged() {
    const QString rules =
        version() + m_session.workspace().identity() + settingsOf(m_session, m_loader->traits());
    Mirror& mirror = m_session.mirror();
    const auto count = m_session.workspace().currentNumber(mirror.note(counterNote).value_or(""));
    if (mirror.note(rulesNote) == rules && mirror.note(countNote) == toText(count)) {
        return;
    }
    Transaction transaction(mirror.connection());
    recheckAlerts();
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
                judge({.subjects = {.orders = ids}});
            }
            request.after = page.next;
        } while (request.after);
    }
    mirror.setNote(coverageNote, encodePeriods(m_coverage));
}

std::int64_t Scanner::judgeChangedCharges(const Progress& progress) {
    Mirror& mirror = m_session.mirror();
    const std::int64_t first = mirror.note(revisionNote).value_or("0").toLongLong();
    const std::int64_t latestAtStart = m_session.charges().latestRevision();
    std::int64_t count = 0;
    for (std::int64_t revision = first; revision < latestAtStart;) {
        auto changes = m_session.charges().changedSince(revision, batchSize);
        if (changes.charges.empty()) {
            break;
        }
        count += std::ssize(changes.charges);
        revision = changes.revision;
        if (revision <= latestAtStart) {
            std::erase_if(changes.charges,
                          [this](const Charge& each) { return m_judgedEarly.contains(each.id); });
        }
        judge({.charges = std::move(changes.charges)});
        recheckNewlyShared(first == 0);
        mirror.setNote(revisionNote, toText(revision));
        if (count >= batchSize) {
            progress(fill("Checking: %1 so far", counted(count, "charge")));
        }
    }
    return count;
}

/// What was said of an address's earlier charges may have rested on its being one person's.
void Scanner::recheckNewlyShared(bool hasJudgedAll) {
    Mirror& mirror = m_session.mirror();
    const QStringList known = noted(mirror, sharedNote);
    const QStringList added = toTexts(filtered(pluck(m_loader->sharedIdentifiers(), std::identity()),
                                               [&](const QString& each) { return !known.contains(each); }));
    if (added.isEmpty()) {
        return;
    }
    Transaction transaction(mirror.connection());
    for (const QString& identifier : hasJudgedAll ? QStringList() : added) {
        RecheckQueue(mirror).add({.transactions = RelatedCharges(m_session.workspace()).allOf(identifier)});
    }
    setNoted(mirror, sharedNote, known + added);
    transaction.commit();
}

bool Scanner::judgeChanges(const Progress& progress) {
    Mirror& mirror = m_session.mirror();
    // Two scanners taking turns could store an older judgement over a newer one.
    const FileLock turn(mirror.connection().url().database + ".turn", m_session.cancellation());

    m_loader.emplace(m_session, OrdersFrom::Mirror);
    m_judges.emplace(
        m_session.workspace(),
        QStringList{QSysInfo::machineHostName(), osUserName(), m_session.profile().path}.join('\n'),
        settingsOf(m_session, m_loader->traits()));
    startOverIfRulesChanged();
    if (noted(mirror, judgesNote) != m_judges->others()) {
        recheckAlerts();
        setNoted(mirror, judgesNote, m_judges->others());
    }
    m_coverage = SyncState(m_session.workspace()).coverage();
    m_judgedOrders.clear();
    m_judgedEarly.clear();

    std::int64_t count = judgeChangedCharges(progress);
    judgeNewlyCoveredOrders();
    RecheckQueue queue(mirror);
    for (RecheckQueue::Batch batch; !(batch = queue.due(currentTime(), batchSize)).entries.empty();) {
        judge({.subjects = batch.subjects});
        queue.remove(batch);
        count += std::ssize(batch.entries);
    }
    m_judgedOrders = {};
    m_judgedEarly = {};
    return count > 0;
}

} // namespace chargeonce
