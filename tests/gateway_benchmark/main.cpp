#include "tests/gateway_benchmark/contestant.h"

#include <QCoreApplication>

using namespace chargeonce;

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    const QString wanted = QCoreApplication::arguments().value(1);
    if (!test::Contestant::hasPeers()) {
        std::puts("The peers are skipped: CHARGEONCE_PEERS names no folder with them.");
    }
    try {
        test::benchmarkKeys(wanted);
        test::benchmarkWebhooks(wanted);
    } catch (const std::exception& error) {
        qWarning("%s", error.what());
        return 1;
    }
    return 0;
}
