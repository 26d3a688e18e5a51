#include "tests/support/suite.h"

#include <QFileInfo>
#include <QTemporaryDir>

#include <map>

namespace chargeonce::test {
namespace {

std::map<QString, SuiteFactory>& suites() {
    static std::map<QString, SuiteFactory> registered;
    return registered;
}

} // namespace

bool registerSuite(const char* sourceFile, SuiteFactory factory) {
    return suites().emplace(QFileInfo(sourceFile).baseName(), std::move(factory)).second;
}

int runSuite(QStringList arguments) {
    const auto suite = suites().find(arguments.value(1));
    if (suite == suites().end()) {
        qWarning("Name one of these suites:");
        for (const auto& [name, factory] : suites()) {
            qWarning("  %s", qPrintable(name));
        }
        return 2;
    }
    const QTemporaryDir home;
    for (const char* variable : {"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}) {
        qputenv(variable, home.filePath(variable).toUtf8());
    }
    qunsetenv("PAYSTACK_SECRET_KEY");
    qunsetenv("CHARGEONCE_DB_PASSWORD");
    if (!qEnvironmentVariableIsSet("RC_PARAMS")) {
        qputenv("RC_PARAMS", "seed=2027 max_success=500");
    }
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    arguments.removeAt(1);
    return QTest::qExec(suite->second().get(), arguments);
}

Failure failureOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Failure& failure) {
        return failure;
    }
    throw std::logic_error("A failure was expected, but the work succeeded.");
}

} // namespace chargeonce::test
