#pragma once

#include "models/files/file_format.h"
#include "models/jobs/shop_watch.h"
#include "models/reconcile/reconciliation.h"

#include <QWidget>

class QHBoxLayout;
class QPushButton;

namespace chargeonce {

class Banner;
class Navigator;
class PeriodPicker;
class ReviewView;
class StateView;

/// Where finance closes a period: it chooses the days and the source, runs the review and hands it over.
class ReconcilePage : public QWidget {
    Q_OBJECT

public:
    ReconcilePage(ShopWatch& watch, Navigator& navigator);

protected:
    void showEvent(QShowEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addControls(QHBoxLayout* heading);
    bool hasKey() const;
    void chooseFile();
    void useFile(const QString& path);
    /// The first takes the days in the picker; the second those of the review on show.
    void runChosen();
    void runAgain();
    void run(const ReconcileRequest& request);
    void showReview(const Reconciliation& review);
    void showFailure(const Failure& failure);
    void showBusy(bool isBusy);
    void askToSignOff();
    void chooseExport(FileFormat format);
    void exportTo(const QString& path);

    ShopWatch& m_watch;
    PeriodPicker* m_period;
    QPushButton* m_run;
    QPushButton* m_cancel;
    QPushButton* m_chooseFile;
    QPushButton* m_dropFile;
    QPushButton* m_export;
    QPushButton* m_cancelExport;
    Banner* m_notice;
    ReviewView* m_view;
    StateView* m_states;
    QString m_file;
    std::optional<Reconciliation> m_review;
    bool m_isRunDue = true;
    LatestJob m_job;
    LatestJob m_writing;
};

} // namespace chargeonce
