#pragma once

#include "tests/cli/cli_shop.h"

namespace chargeonce::test {

constexpr auto consoleArgument = "--console";

/// The console's monitor in a process of its own, without the window. It is killed when this is destroyed.
class ConsoleProcess {
public:
    explicit ConsoleProcess(const CliShop& shop) : ConsoleProcess(shop.profilePath(), shop.secrets) {}
    ConsoleProcess(const QString& profilePath, const Credentials& secrets);
    ~ConsoleProcess();
    Q_DISABLE_COPY_MOVE(ConsoleProcess)

    /// What a window would show: "checked: " and the open alerts' `summary` only if everything has been
    /// checked, else "trouble: " and every failure and every line of "not checked".
    QString state();
    /// Every state so far.
    const QStringList& history();

private:
    QProcess m_process;
    QStringList m_states;
};

/// That process's `main`.
int runConsole(const QString& profilePath);

} // namespace chargeonce::test

#define AWAIT_STATE(console, expected) QTRY_COMPARE_WITH_TIMEOUT((console).state(), expected, 90'000)
#define AWAIT_TROUBLE(console, part)                                                                         \
    QTRY_VERIFY2_WITH_TIMEOUT((console).state().contains(part), qPrintable((console).state()), 90'000)
