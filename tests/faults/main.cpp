#include "tests/faults/console_process.h"
#include "tests/support/suite.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    using namespace chargeonce::test;
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    return arguments.value(1) == consoleArgument ? runConsole(arguments.value(2)) : runSuite(arguments);
}
