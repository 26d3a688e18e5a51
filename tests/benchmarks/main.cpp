#include "models/lookup/lookup.h"
#include "models/session/session.h"
#include "tests/benchmarks/files.h"
#include "tests/benchmarks/large_shop.h"
#include "tests/benchmarks/measure.h"
#include "tests/benchmarks/window.h"

#include <QApplication>
#include <QProcess>
#include <QRandomGenerator>

#include <iostream>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr auto windowOption = "--window";
constexpr int windowSearches = 100;

void timeCommands(const LargeShop& shop, std::int64_t orders) {
    print("First sync", timedCli(shop, {"sync"}));
    print("First scan --offline", timedCli(shop, {"scan", "--offline"}));
    shop.execute(fill("UPDATE orders SET status = 'cancelled' WHERE id = %1", orders - 100));
    print("scan --offline after a change", timedCli(shop, {"scan", "--offline"}));
    print("psql copying both tables",
          timed(shop, {"psql", toText(shop.database.url()), "-c", "COPY orders TO STDOUT", "-c",
                       "COPY processed_webhooks TO STDOUT"}));
    print("scan, with its sync", timedCli(shop, {"scan"}));
    const QStringList month{"reconcile", "--from", isoText(ago(32 * day)).left(10)};
    print("reconcile --offline, every charge", timedCli(shop, month + QStringList("--offline")));
    print("reconcile, with its sync", timedCli(shop, month));
    print("reconcile --file", timedCli(shop, month + QStringList{"--file", shop.exported()}));
    print("reconcile --offline, to a workbook",
          timedCli(shop, month + QStringList{"--offline", "--out", shop.setup.profile.path + ".xlsx"}));
    print("reconcile sign-off", timedCli(shop, {"reconcile", "sign-off", "--from", month.last(), "--to",
                                                isoText(ago(day)).left(10), "--reason", "Timing", "--yes"}));
    Session session(shop.setup);
    print("Lookup in our copy", percentiles(300, [&](std::uint64_t draw) {
              lookUp(session, shop.searchText(draw), LookupDepth::Stored);
          }));
    print("chargeonce-cli lookup, with the simulated Paystack",
          percentiles(40, [&](std::uint64_t draw) { timedCli(shop, {"lookup", shop.searchText(draw)}); }));
}

void launchWindow(const LargeShop& shop) {
    QStringList searches;
    while (searches.size() < windowSearches) {
        searches.append(shop.searchText(QRandomGenerator::global()->generate64()));
    }
    QProcess window;
    window.setProcessEnvironment(environmentFor(shop));
    window.setProcessChannelMode(QProcess::ForwardedChannels);
    window.start(
        QApplication::applicationFilePath(),
        QStringList{windowOption, shop.setup.profile.path, toText(QDateTime::currentMSecsSinceEpoch())} +
            searches);
    if (!window.waitForFinished(-1) || window.exitStatus() != QProcess::NormalExit ||
        window.exitCode() != 0) {
        throw Failure(FailureKind::OutcomeUnknown, "The window's benchmark failed.");
    }
}

void hold(const LargeShop& shop) {
    const QProcessEnvironment variables = environmentFor(shop);
    print("Profile", shop.setup.profile.path);
    for (const char* name : {"PAYSTACK_SECRET_KEY", "CHARGEONCE_DB_PASSWORD", "XDG_CACHE_HOME"}) {
        print(name, variables.value(name));
    }
    print("The shop stays up, for a profiler.", "Press Enter to end it.");
    std::cin.get();
}

void timeShop(std::int64_t orders, bool isHeld) {
    if (orders < 1000) {
        throw Failure(FailureKind::Invalid, "Give the number of orders: 1000 or more.");
    }
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME"}) {
        qputenv(variable, home.path().toUtf8());
    }
    const std::int64_t recent = std::min(orders, std::int64_t{1'000'000});
    const LargeShop shop(orders, recent);
    print("Shop", fill("%1, %2", counted(orders, "order"), counted(recent, "charge")));
    timeCommands(shop, orders);
    if (isHeld) {
        hold(shop);
    } else {
        launchWindow(shop);
    }
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const auto result = attempt([&] {
        if (arguments.value(1) == windowOption) {
            timeWindow(arguments.at(2), arguments.at(3).toLongLong(), arguments.mid(4));
        } else if (arguments.value(1) == "--files") {
            timeFiles(arguments.value(2, "1000000").toLongLong());
        } else {
            timeShop(arguments.value(1, "1000000").toLongLong(), arguments.contains("--hold"));
        }
    });
    if (!result) {
        qWarning("%s", result.error().what());
    }
    return result ? 0 : 1;
}
