#pragma once

#include "models/checks/check.h"
#include "models/jobs/shop_watch.h"

#include <QWidget>

#include <map>

class QPushButton;
class QStackedWidget;

namespace chargeonce {

class Banner;
class CheckForm;
class CheckPane;
class ExportBar;
class KeyedTableModel;
class Navigator;
class Tabs;

/// Tests a staging integration, one check at a time, and keeps the latest result of each kind.
class ChecksPage : public QWidget {
    Q_OBJECT

public:
    ChecksPage(ShopWatch& watch, Navigator& navigator);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeFormColumn();
    CheckKind kind() const;
    void showChosen();
    void suggestCharges();
    void start();
    void finish(CheckKind kind, const Result<CheckReport>& report);
    void chooseFile();
    void exportSteps();

    ShopWatch& m_watch;
    Tabs* m_tabs;
    QStackedWidget* m_formStack;
    std::map<CheckKind, CheckForm*> m_forms;
    QPushButton* m_start;
    QPushButton* m_cancel;
    Banner* m_notice;
    CheckPane* m_pane;
    KeyedTableModel* m_steps;
    ExportBar* m_export;
    std::map<CheckKind, CheckReport> m_reports;
    /// A check may wait for minutes, and a repair must not queue behind it.
    JobPool m_pool;
    LatestJob m_run;
    LatestJob m_suggestion;
};

} // namespace chargeonce
