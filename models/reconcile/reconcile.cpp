#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/findings/coverage.h"
#include "models/findings/remarks.h"
#include "models/paystack/sync.h"
#include "models/reconcile/export_overlay.h"
#include "models/reconcile/inquiry.h"
#include "models/reconcile/late_payments.h"
#include "models/reconcile/load_records.h"
#include "models/reconcile/review_notes.h"
#include "models/reconcile/review_store.h"
#include "models/reconcile/review_totals.h"
#include "models/session/session.h"
#include "models/shop/mirror_updater.h"
#include "models/workspace/audit_words.h"

#include <QFileInfo>

#include <future>
#include <ranges>

namespace chargeonce {
namespace {

constexpr std::int64_t mostDays = 40'000;
/// An answer can bring in an order that raises a doubt of its own.
constexpr int mostInquiries = 3;

void requireUsable(const ReconcileRequest& request) {
    if (!request.firstDay.isValid() || !request.lastDay.isValid() || request.firstDay > request.lastDay) {
        throw Failure(FailureKind::Invalid, "The period's first day is after its last. Swap them.");
    }
    if (request.firstDay.daysTo(request.lastDay) > mostDays) {
        throw Failure(FailureKind::Invalid, "The period is over a century long. Check its years.");
    }
    if (const QFileInfo file(request.file);
        !request.file.isEmpty() && !(file.isFile() && file.isReadable())) {
        throw Failure(FailureKind::Invalid,
                      fill("There is no readable file at %1. Check the path.", request.file));
    }
}

/// When verify last said of each reference that it took no money.
std::map<Reference, Moment> storedAsUnpaid(const Workspace& workspace) {
    std::map<Reference, Moment> references;
    workspace.connection().query(workspace.sql("SELECT reference, verified_at FROM @unpaid_references"), {},
                                 [&](const Row& row) { references.emplace(row.text(0), row.moment(1)); });
    return references;
}

/// One reading of the stored charges, the shop and the file, and the rules' verdict on them.
class Pass {
public:
    Pass(Session& session, Reconciliation& review, const Progress& progress)
        : m_session(session), m_review(review), m_progress(progress),
          m_scope{review.period, !review.request.file.isEmpty(),
                  !review.request.offline && !review.paystackFailure} {}

    std::shared_ptr<ReviewRows> rows = std::make_shared<ReviewRows>();
    std::optional<ExportSummary> file;
    Doubts doubts;

    void run() {
        const std::vector<RecordBatch> batches = read();
        m_progress(fill("Checking %1", counted(std::ssize(rows->records.charges.records), "charge")));
        auto verifiedAt = storedAsUnpaid(m_session.workspace());
        const RuleContext context{traitsOf(m_session), currentTime(), knownUnpaid(verifiedAt)};
        std::atomic<std::size_t> next = 0;
        const auto work = [&] {
            Classified result;
            for (std::size_t batch = next++; batch < batches.size(); batch = next++) {
                m_session.cancellation().check();
                classifyBatch(rows->records, batches[batch], context, m_scope, result);
            }
            std::ranges::sort(result.entries, std::greater(), &ReviewEntry::cursor);
            return result;
        };
        auto helper = std::async(std::launch::async, work);
        Classified ours = work();
        Classified theirs = helper.get();
        rows->entries.reserve(ours.entries.size() + theirs.entries.size());
        std::merge(
            std::make_move_iterator(ours.entries.begin()), std::make_move_iterator(ours.entries.end()),
            std::make_move_iterator(theirs.entries.begin()), std::make_move_iterator(theirs.entries.end()),
            std::back_inserter(rows->entries),
            [](const ReviewEntry& left, const ReviewEntry& right) { return left.cursor() > right.cursor(); });
        doubts = std::move(ours.doubts);
        doubts.add(std::move(theirs.doubts));
        for (const Reference& reference : m_review.settlements.uncopied) {
            (verifiedAt.contains(reference) ? doubts.toRefresh : doubts.toVerify).push_back(reference);
        }
        doubts.toVerify = distinct(std::move(doubts.toVerify));
        doubts.toRefresh = distinct(std::move(doubts.toRefresh));
        doubts.verifiedAt = std::move(verifiedAt);
    }

private:
    std::vector<RecordBatch> read() {
        PeriodRecords& records = rows->records;
        m_session.workspace(); // It is brought up to date before a second session opens it.
        auto charges = std::async(std::launch::async, [&, token = m_session.cancellation().token()] {
            Session helper(m_session.setup());
            helper.cancellation().follow(token);
            loadCharges(helper, m_scope.period, records.charges);
            return reviewSettlements(helper, m_scope.period);
        });
        MirrorUpdater(m_session.shop(), m_session.mirror()).catchUp(m_progress);
        m_progress("Reading the period's orders and charges");
        loadOrders(m_session, m_scope.period, records.orders);
        m_review.settlements = charges.get();
        if (m_scope.hasFile) {
            file = overlayExport(m_session, m_review.request.file, m_scope.isCopyFresh, records.charges,
                                 m_progress);
            m_review.fileZone = file->zone;
        }
        const std::vector<Link> links = loadLinkedRecords(m_session, m_scope.period, records);
        records.charges.dropIndexes();
        records.orders.dropIndexes();
        return splitIntoBatches(records, links, m_session.matcher());
    }

    std::set<Reference> knownUnpaid(const std::map<Reference, Moment>& verifiedAt) const {
        const auto verified = verifiedAt | std::views::keys;
        std::set<Reference> references(verified.begin(), verified.end());
        if (m_scope.hasFile && !m_scope.isCopyFresh) {
            // With nobody to ask, a row that the file lists as failed is Paystack's own word. A missing row
            // is not.
            for (const ChargeRecord& record : rows->records.charges.records) {
                if (record.isInFile && record.status.view() != "success") {
                    const Charge charge{.reference = Reference(record.reference.text()),
                                        .status = record.status.text()};
                    if (!charge.tookMoney() && !charge.isInFlight()) {
                        references.insert(charge.reference);
                    }
                }
            }
        }
        return references;
    }

    Session& m_session;
    Reconciliation& m_review;
    const Progress& m_progress;
    ReviewScope m_scope;
};

} // namespace

Reconciliation reconcile(Session& session, const ReconcileRequest& request, const Progress& progress) {
    requireUsable(request);
    const Profile& profile = session.profile();
    Reconciliation review{.request = request,
                          .shopName = profile.name,
                          .mode = profile.paystack.mode,
                          .zone = profile.timezone,
                          .period = daysBetween(request.firstDay, request.lastDay, profile.timezone),
                          .madeAt = currentTime()};
    review.request.offline =
        request.offline || (!request.file.isEmpty() && session.setup().credentials.paystackKey.isEmpty());
    const Period listed{copiedFor(review.period).from, review.period.to};
    const auto askPaystack = [&](const std::function<void()>& work) {
        if (!review.request.offline && !review.paystackFailure) {
            review.paystackFailure = tryPaystack(review.notChecked, work);
        }
    };
    // Paystack is read before the shop, so that a payment is never newer than our view of its order.
    askPaystack([&] {
        // The period's orders can be paid, or paid again, just as long after it.
        syncPeriod(session, copiedFor(review.period), progress);
        copyLatePayments(session, review.period, progress);
        syncSettlements(session, review.period, progress);
    });
    std::optional<Pass> pass(std::in_place, session, review, progress);
    pass->run();
    Inquiry inquiry(session, progress);
    for (int round = 0; round < mostInquiries && !review.request.offline && !review.paystackFailure;
         ++round) {
        bool hasNews = true; // A failure is news too: the copy then no longer speaks for Paystack.
        askPaystack([&] { hasNews = inquiry.ask(pass->doubts); });
        if (!hasNews) {
            break;
        }
        pass.emplace(session, review, progress).run();
    }
    pass->doubts.unrefreshed = inquiry.unrefreshed(pass->doubts);
    applyExplanations(session.workspace(), *pass->rows);
    for (const auto& [entry, references] : allRemarks(session)) {
        const QString text = (actionTitle(entry.intent.action) + ". " + entry.intent.reason).trimmed();
        for (const Reference& reference : references) {
            pass->rows->alertRemarks[reference].push_back({text, entry.actor, entry.at});
        }
    }
    review.allRows = pass->rows;
    addUp(review);
    describeCoverage(session, listed, pass->doubts, pass->file, review);
    review.signOff = compareWithSignOff(session.workspace(), review);
    return review;
}

} // namespace chargeonce
