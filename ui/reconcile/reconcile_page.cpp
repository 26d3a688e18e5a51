#include "ui/reconcile/reconcile_page.h"

#include "models/files/review_files.h"
#include "models/reconcile/review_actions.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/reason_dialog.h"
#include "ui/pages/page_parts.h"
#include "ui/reconcile/period_picker.h"
#include "ui/reconcile/review_view.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMenu>
#include <QMimeData>

namespace chargeonce {
namespace {

/// Empty unless exactly one local file is being dragged.
QString draggedFile(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.first().toLocalFile() : QString();
}

} // namespace

ReconcilePage::ReconcilePage(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_period(new PeriodPicker(toDateTime(currentTime(), watch.zone()).date())),
      m_run(makeButton("Reconcile", "reconcile", ButtonKind::Primary)),
      m_cancel(makeButton("Cancel", "cancelReview")), m_chooseFile(makeButton("Use a file…", "chooseFile")),
      m_dropFile(makeButton({}, "removeFile", ButtonKind::Secondary, "close")),
      m_export(makeButton("Export", "exportReview", ButtonKind::Secondary, "download")),
      m_cancelExport(makeButton("Cancel", "cancelReviewExport")), m_notice(new Banner("reviewNotice")),
      m_view(new ReviewView(watch, navigator)), m_states(new StateView(m_view)) {
    setObjectName("reconcilePage");
    setAcceptDrops(true);
    QVBoxLayout* page = makeColumn(this, 0);
    addControls(addPageHeading(page, "Reconcile", "Orders, Paystack and the bank, for one period."));
    QVBoxLayout* body = makeColumn(nullptr, theme::wideGap);
    body->addWidget(m_notice);
    body->addWidget(m_states, 1);
    page->addLayout(body, 1);
    m_notice->makeEdgeToEdge();
    QPushButton* close = makeButton("Close", "closeNotice", ButtonKind::Quiet);
    m_notice->addButton(m_cancelExport);
    m_notice->addButton(close);
    connect(m_cancelExport, &QPushButton::clicked, this, [this] { m_writing.cancel(); });
    connect(close, &QPushButton::clicked, m_notice, &QWidget::hide);

    connect(m_period, &PeriodPicker::chosen, this, &ReconcilePage::runChosen);
    connect(m_states, &StateView::retryRequested, this, &ReconcilePage::runChosen);
    connect(m_view, &ReviewView::reviewChanged, this, &ReconcilePage::runAgain);
    connect(m_view, &ReviewView::signOffRequested, this, &ReconcilePage::askToSignOff);
    connect(&watch, &ShopWatch::repaired, this, &ReconcilePage::runAgain);
    showBusy(false);
    if (!hasKey()) {
        // It is the one page that works in full without a key.
        QMetaObject::invokeMethod(
            this, [this, &navigator] { emit navigator.pageRequested(this); }, Qt::QueuedConnection);
    }
}

void ReconcilePage::addControls(QHBoxLayout* heading) {
    auto* formats = new QMenu(m_export);
    for (const FileFormat format : reportFormats) {
        formats->addAction(labelOf(format) + "…", this, [this, format] { chooseExport(format); });
    }
    m_export->setMenu(formats);
    m_chooseFile->setToolTip("Reconcile against a CSV or XLSX export from Paystack's dashboard. You can also "
                             "drop it on this page.");
    m_dropFile->setAccessibleName("Stop using the file");
    m_dropFile->hide();
    heading->addWidget(m_period);
    heading->addWidget(m_run);
    heading->addWidget(m_cancel);
    heading->addSpacing(theme::gap);
    heading->addWidget(m_chooseFile);
    heading->addWidget(m_dropFile);
    heading->addWidget(m_export);
    m_cancel->setMinimumWidth(m_run->sizeHint().width());

    connect(m_run, &QPushButton::clicked, this, &ReconcilePage::runChosen);
    connect(m_cancel, &QPushButton::clicked, this, [this] { m_job.cancel(); });
    connect(m_chooseFile, &QPushButton::clicked, this, &ReconcilePage::chooseFile);
    connect(m_dropFile, &QPushButton::clicked, this, [this] { useFile({}); });
}

bool ReconcilePage::hasKey() const {
    return !m_watch.workers().setup().credentials.paystackKey.isEmpty();
}

void ReconcilePage::showEvent(QShowEvent* /*event*/) {
    if (std::exchange(m_isRunDue, false)) {
        m_review ? runAgain() : runChosen();
    }
}

void ReconcilePage::dragEnterEvent(QDragEnterEvent* event) {
    if (!draggedFile(*event).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void ReconcilePage::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    useFile(draggedFile(*event));
}

void ReconcilePage::chooseFile() {
    askWhichFile(this, "Choose an export from Paystack's dashboard",
                 "Dashboard exports (*.csv *.xlsx *.tsv *.txt)",
                 [this](const QString& path) { useFile(path); });
}

void ReconcilePage::useFile(const QString& path) {
    constexpr int widestName = 130;
    m_file = path;
    const QString name = QFileInfo(path).fileName();
    m_dropFile->setText(fontMetrics().elidedText(name, Qt::ElideMiddle, widestName).replace('&', "&&"));
    m_dropFile->setAccessibleName(fill("Stop using %1", name));
    m_dropFile->setToolTip(plainToolTip(fill("Stop using %1", path)));
    m_dropFile->setHidden(path.isEmpty());
    m_chooseFile->setVisible(path.isEmpty());
    runChosen();
}

void ReconcilePage::runChosen() {
    if (m_file.isEmpty() && !hasKey()) {
        m_job.abandon();
        m_review.reset();
        m_states->showEmpty(
            theme::icon("download"), "Drop an export from Paystack's dashboard here",
            "Export the period's transactions as CSV or XLSX, then drop the file here or choose Use a "
            "file. Without a Paystack key, refunds, disputes and settlements cannot be checked.");
        showBusy(false);
        return;
    }
    run({.firstDay = m_period->firstDay(), .lastDay = m_period->lastDay(), .file = m_file});
}

void ReconcilePage::runAgain() {
    if (!isVisible()) {
        m_isRunDue = true;
    } else if (m_review) {
        run(ReconcileRequest(m_review->request));
    }
}

void ReconcilePage::run(const ReconcileRequest& request) {
    const auto subjectOf = [](const ReconcileRequest& asked) {
        return std::tie(asked.firstDay, asked.lastDay, asked.file);
    };
    if (m_review && subjectOf(m_review->request) != subjectOf(request)) {
        m_review.reset();
    }
    const QString title = fill("Reconciling %1", daysText(request.firstDay, request.lastDay));
    // A review that is only being brought up to date stays on show meanwhile.
    const auto showProgress = [this, title](const QString& activity) {
        if (m_review) {
            m_view->showProgress(activity);
        } else {
            m_states->showLoading(title, activity);
        }
    };
    showProgress({});
    showBusy(true);
    m_job = m_watch.workers().run(
        Lane::Network, this,
        [request](Session& session, const Progress& progress) {
            return reconcile(session, request, progress);
        },
        [this](const Result<Reconciliation>& review) {
            review ? showReview(*review) : showFailure(review.error());
        },
        showProgress);
}

void ReconcilePage::showReview(const Reconciliation& review) {
    m_review = review;
    m_view->setReview(review);
    m_states->showContent();
    showBusy(false);
}

void ReconcilePage::showFailure(const Failure& failure) {
    const bool wasCancelled = failure.kind() == FailureKind::Cancelled;
    if (m_review) {
        m_view->showOutOfDate(wasCancelled ? "The update was cancelled." : failure.message());
    } else if (wasCancelled) {
        m_states->showEmpty(theme::icon("clock"), "Cancelled",
                            "What was copied so far is kept. Choose Reconcile to carry on.");
    } else {
        m_states->showFailure("The period could not be reconciled", failure);
    }
    showBusy(false);
}

void ReconcilePage::showBusy(bool isBusy) {
    const bool hadFocus = m_run->hasFocus() || m_cancel->hasFocus();
    m_run->setHidden(isBusy);
    m_cancel->setVisible(isBusy);
    m_export->setEnabled(!isBusy && m_review);
    if (hadFocus) {
        (isBusy ? m_cancel : m_run)->setFocus();
    }
}

void ReconcilePage::askToSignOff() {
    QStringList effects;
    if (const std::int64_t open = m_review->unexplainedCount(); open > 0) {
        effects.append(fill("%1 will be signed off without an explanation.", counted(open, "exception")));
    }
    effects.append("The period is checked once more and frozen as you see it. Whatever changes in it "
                   "afterwards is shown against this sign-off.");
    const auto signedOff = std::make_shared<Reconciliation>(*m_review);
    auto* dialog = new ReasonDialog(
        m_watch, "Sign off",
        fill("%1: %2", daysText(m_review->request.firstDay, m_review->request.lastDay), m_review->verdict()),
        effects.join(' '),
        [signedOff](Session& session, const QString& reason) {
            *signedOff = signOff(session, *signedOff, reason);
        },
        this);
    connect(dialog, &QDialog::accepted, this, [this, signedOff] { showReview(*signedOff); });
    dialog->open();
}

void ReconcilePage::chooseExport(FileFormat format) {
    const ReconcileRequest& request = m_review->request;
    askWhereToSave(this, "Export the review",
                   fill("reconciliation-%1-to-%2", request.firstDay.toString(Qt::ISODate),
                        request.lastDay.toString(Qt::ISODate)),
                   std::span(std::ranges::find(reportFormats, format), 1),
                   [this](const QString& path) { exportTo(path); });
}

void ReconcilePage::exportTo(const QString& path) {
    if (!m_review) {
        return;
    }
    const auto showProgress = [this](const QString& activity) {
        m_notice->showMessage(Tone::Neutral, {}, activity);
    };
    showProgress(fill("Writing %1", path));
    m_cancelExport->show();
    m_writing = m_watch.workers().run(
        Lane::Network, this,
        [review = *m_review, path](Session& session, const Progress& progress) {
            writeReconciliation(review, path, session.cancellation(), progress);
        },
        [this, path](const Result<void>& written) {
            if (written) {
                m_notice->showMessage(Tone::Good, {}, fill("Saved as %1", path));
            } else {
                m_notice->showFailure("Nothing was written", written.error());
            }
            m_cancelExport->hide();
        },
        showProgress);
}

} // namespace chargeonce
