#include "app/console/console.h"

namespace chargeonce {

Console::Console() {
    connect(&m_window, &MainWindow::demoChosen, this, &Console::openDemo);
    connect(&m_window, &MainWindow::shopClosed, this, [this] { m_demo.reset(); });
}

void Console::openDemo() {
    m_window.showWaiting("Starting the demo", "A simulated shop is making a month of trade.");
    m_demoStart = m_pool.run(
        this, [](JobContext& /*context*/) { return std::make_unique<Demo>(); },
        [this](Result<std::unique_ptr<Demo>> demo) {
            if (demo) {
                showDemo(std::move(*demo));
            } else {
                m_window.showWelcome("The demo could not start. " + demo.error().message());
            }
        });
}

void Console::showDemo(std::unique_ptr<Demo> demo) {
    Simulation simulation{.setProtected = [running = demo.get()](bool isProtected) {
        return running->setProtected(isProtected);
    }};
    for (const auto& name : namesOf(Trouble{})) {
        simulation.troubles.push_back({name.label, [running = demo.get(), trouble = name.value] {
                                           return running->makeTrouble(trouble);
                                       }});
    }
    m_window.openShop(demo->setup(), simulation);
    m_demo = std::move(demo);
}

} // namespace chargeonce
