#pragma once

#include "app/sandbox/demo.h"
#include "models/jobs/job_pool.h"
#include "ui/shell/main_window.h"

namespace chargeonce {

/// The window, and the demo behind it when there is one.
class Console : public QObject {
public:
    Console();

    MainWindow& window() { return m_window; }
    void openDemo();

private:
    void showDemo(std::unique_ptr<Demo> demo);

    // In this order the window closes its connections before the demo removes its folder.
    std::unique_ptr<Demo> m_demo;
    JobPool m_pool;
    LatestJob m_demoStart;
    MainWindow m_window;
};

} // namespace chargeonce
