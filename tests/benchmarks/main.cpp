#include "app/console/console.h"
#include "models/lookup/lookup.h"
#include "tests/benchmarks/large_shop.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QTimer>

#include <random>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr int patienceMs = 600'000;

void print(const QString& what, const QString& figure) {
    QTextStream(stdout) << what.leftJustified(52) << figure << Qt::endl;
}

double milliseconds(const std::function<void()>& work) {
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

QString percentiles(int runs, const std::function<void(std::uint64_t)>& work) {
    static std::mt19937_64 random(std::random_device{}());
    std::vector<double> times;
    times.reserve(runs);
    for (int run = 0; run < runs; ++run) {
        times.push_back(milliseconds([&] { work(random()); }));
    }
    std::ranges::sort(times);
    return QString::asprintf("median %.0f ms, p95 %.0f ms", times[times.size() / 2],
                             times[times.size() * 95 / 100]);
}

/// Gives the time and peak memory that GNU time reports.
QString timed(const LargeShop& shop, const QStringList& command) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("PAYSTACK_SECRET_KEY", shop.paystack.key().reveal());
    variables.insert("CHARGEONCE_DB_PASSWORD", shop.database.password().reveal());
    variables.insert("PGPASSWORD", shop.database.password().reveal());
    QProcess process;
    process.setProcessEnvironment(variables);
    process.setStandardOutputFile(QProcess::nullDevice());
    process.start("/usr/bin/time", QStringList{"-f", "%e %M"} + command);
    process.waitForFinished(-1);
    const QString errors = QString(process.readAllStandardError()).trimmed();
    if (process.exitCode() > 1) {
        qFatal("%s", qPrintable(errors));
    }
    const QStringList figures = errors.section('\n', -1).split(' ');
    return fill("%1 s, %2 MB", figures.at(0), figures.at(1).toInt() / 1024);
}

void timeCommands(const LargeShop& shop, std::int64_t orders) {
    const auto cli = [&](const QStringList& arguments) {
        return timed(shop,
                     QStringList{CHARGEONCE_BIN_DIR "/chargeonce-cli", "--profile", shop.setup.profile.path} +
                         arguments);
    };
    print("First sync", cli({"sync"}));
    print("First scan --offline", cli({"scan", "--offline"}));
    shop.execute(fill("UPDATE orders SET status = 'cancelled' WHERE id = %1", orders - 100));
    print("scan --offline after a change", cli({"scan", "--offline"}));
    print("psql copying both tables",
          timed(shop, {"psql", toText(shop.database.url()), "-c", "COPY orders TO STDOUT", "-c",
                       "COPY processed_webhooks TO STDOUT"}));
    print("scan, with its sync", cli({"scan"}));
    Session session(shop.setup);
    print("Lookup in our copy", percentiles(300, [&](std::uint64_t draw) {
              lookUp(session, shop.searchText(draw), LookupDepth::Stored);
          }));
    print("chargeonce-cli lookup, with the simulated Paystack",
          percentiles(40, [&](std::uint64_t draw) { cli({"lookup", shop.searchText(draw)}); }));
}

void waitUntil(const std::function<bool()>& isTrue) {
    QElapsedTimer timer;
    for (timer.start(); !isTrue(); QTest::qWait(1)) {
        if (timer.elapsed() > patienceMs) {
            qFatal("The window never got there.");
        }
    }
}

void timeWindow(const LargeShop& shop) {
    Console console;
    MainWindow& window = console.window();
    const auto click = [&](const char* name) { window.findChild<QPushButton*>(name)->click(); };
    const auto orders = [&] { return window.findChild<QTableView*>("orderList"); };
    print("Window open, with its first orders",
          QString::asprintf("%.0f ms", milliseconds([&] {
                                window.openShop(shop.setup);
                                window.show();
                                click("goOrders");
                                waitUntil([&] { return orders()->model()->rowCount() > 0; });
                            })));

    qint64 longestStallMs = 0;
    QElapsedTimer sinceBeat;
    QTimer heartbeat;
    QObject::connect(&heartbeat, &QTimer::timeout,
                     [&] { longestStallMs = std::max(longestStallMs, sinceBeat.restart()); });
    sinceBeat.start();
    heartbeat.start(1ms);
    QElapsedTimer scrolling;
    for (scrolling.start(); scrolling.elapsed() < 15'000; QTest::qWait(5)) {
        orders()->verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
    }
    heartbeat.stop();
    print("Longest stall, scrolling while it scans and syncs", fill("%1 ms", longestStallMs));

    auto* search = window.findChild<QLineEdit*>("search");
    print("Lookup in the window, to its first verdict", percentiles(40, [&](std::uint64_t draw) {
              const QPointer previous = window.findChild<QLabel*>("lookupVerdict");
              search->setText(shop.searchText(draw));
              QTest::keyClick(search, Qt::Key_Return);
              waitUntil([&] {
                  const auto* verdict = window.findChild<QLabel*>("lookupVerdict");
                  return verdict != nullptr && verdict != previous && verdict->isVisible();
              });
          }));
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const std::int64_t orders = QApplication::arguments().value(1, "1000000").toLongLong();
    const std::int64_t recent = std::min(orders, std::int64_t{1'000'000});
    if (orders < 1000) {
        qWarning("Give the number of orders: 1000 or more.");
        return 2;
    }
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME"}) {
        qputenv(variable, home.path().toUtf8());
    }
    theme::apply(Appearance::Light);
    const auto result = attempt([&] {
        const LargeShop shop(orders, recent);
        print("Shop", fill("%1, %2", counted(orders, "order"), counted(recent, "charge")));
        timeCommands(shop, orders);
        timeWindow(shop);
    });
    if (!result) {
        qWarning("%s", result.error().what());
    }
    return result ? 0 : 1;
}
