#include "tests/faults/console_process.h"

#include "models/core/collections.h"
#include "models/profile/profile_file.h"
#include "models/session/monitor.h"

#include <QCoreApplication>

#include <iostream>

namespace chargeonce::test {
namespace {

QString stateOf(const Health& health, const Setup& setup) {
    if (health.isComplete(currentTime())) {
        const auto alerts = attempt([&] { return Session(setup).alerts().list({}, {}).rows; });
        return alerts ? "checked: " + summary(pluck(*alerts, &Alert::finding))
                      : "trouble: " + alerts.error().message();
    }
    QStringList troubles = health.notChecked;
    for (const SourceHealth& source : {health.shop, health.paystack, health.rules}) {
        if (source.failure) {
            troubles.append(source.failure->message());
        }
    }
    return "trouble: " + troubles.join(' ');
}

} // namespace

ConsoleProcess::ConsoleProcess(const QString& profilePath, const Credentials& secrets) {
    m_process.setProcessEnvironment(environmentWith(secrets));
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_process.start(QCoreApplication::applicationFilePath(), {consoleArgument, profilePath});
}

ConsoleProcess::~ConsoleProcess() {
    m_process.kill();
    m_process.waitForFinished();
}

const QStringList& ConsoleProcess::history() {
    m_process.waitForReadyRead(0);
    while (m_process.canReadLine()) {
        m_states.append(m_process.readLine().trimmed());
    }
    return m_states;
}

QString ConsoleProcess::state() {
    const QStringList& states = history();
    return m_process.state() == QProcess::NotRunning ? "crashed" : states.value(states.size() - 1);
}

int runConsole(const QString& profilePath) {
    const Setup setup{loadProfile(profilePath), credentialsFromEnvironment()};
    const Monitor monitor(setup);
    QString shown;
    QObject::connect(&monitor, &Monitor::healthChanged, [&] {
        if (const QString state = stateOf(monitor.health(), setup); std::exchange(shown, state) != state) {
            std::cout << state.simplified().toStdString() << '\n' << std::flush;
        }
    });
    return QCoreApplication::exec();
}

} // namespace chargeonce::test
