#include "tests/benchmarks/window.h"

#include "app/console/console.h"
#include "models/profile/profile_file.h"
#include "tests/benchmarks/measure.h"
#include "ui/pages/orders_page.h"
#include "ui/theme/theme.h"
#include "ui/widgets/banner.h"

#include <QDialog>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QTimer>

#include <unistd.h>

namespace chargeonce::test {
namespace {

constexpr int patienceMs = 600'000;
constexpr int idleMs = 60'000;

void waitUntil(const std::function<bool()>& isTrue) {
    QElapsedTimer timer;
    for (timer.start(); !isTrue(); QTest::qWait(1)) {
        if (timer.elapsed() > patienceMs) {
            qFatal("The window never got there.");
        }
    }
}

/// The longest gap in a 1 ms timer.
QString longestStall(const std::function<void()>& work) {
    qint64 longestMs = 0;
    QElapsedTimer sinceBeat;
    QTimer heartbeat;
    QObject::connect(&heartbeat, &QTimer::timeout,
                     [&] { longestMs = std::max(longestMs, sinceBeat.restart()); });
    sinceBeat.start();
    heartbeat.start(1ms);
    work();
    return fill("%1 ms", longestMs);
}

/// What the server, with all its processes past and present, has used. It runs on this machine.
double postgresCpuSeconds(Connection& connection) {
    // Numbered as in proc(5), whose second field is a name in brackets.
    const auto field = [](std::int64_t process, int number) {
        QFile file(fill("/proc/%1/stat", process));
        file.open(QFile::ReadOnly);
        return QString(file.readAll()).section(") ", -1).section(' ', number - 3, number - 3).toLongLong();
    };
    const auto processes = connection.rows("SELECT pid FROM pg_stat_activity", {},
                                           [](const Row& row) { return row.integer(0); });
    const std::int64_t parent = field(connection.integer("SELECT pg_backend_pid()").value_or(0), 4);
    std::int64_t ticks = field(parent, 16) + field(parent, 17);
    for (const std::int64_t process : processes) {
        ticks += field(process, 14) + field(process, 15);
    }
    return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void timeList(QTableView& orders) {
    print("Longest stall, scrolling while it scans and syncs", longestStall([&] {
              QElapsedTimer scrolling;
              for (scrolling.start(); scrolling.elapsed() < 15'000; QTest::qWait(5)) {
                  orders.verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
              }
          }));
    const auto topOrder = [&] { return orders.model()->index(0, 0).data().toString(); };
    QString sorting;
    print("Longest stall, sorting by amount and by time", longestStall([&] {
              sorting = percentiles(20, [&, run = 0](std::uint64_t /*draw*/) mutable {
                  const QString before = topOrder();
                  emit orders.horizontalHeader()->sectionClicked(4 + run++ / 2 % 2);
                  waitUntil([&] { return topOrder() != before; });
              });
          }));
    print("Sorting, to the first rows", sorting);
}

void timeExport(QWidget& window, QWidget& page) {
    const QTemporaryDir folder;
    page.findChild<QPushButton*>("exportList")->click();
    auto* dialog = window.findChild<QDialog*>("saveDialog");
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(folder.filePath("orders.csv"));
    dialog->accept();
    const auto* report = page.findChild<Banner*>("exportBar");
    double took = 0;
    print("Longest stall, exporting every order", longestStall([&] {
              took = milliseconds([&] { waitUntil([&] { return report->text().startsWith("Exported"); }); });
          }));
    print(report->text().section(folder.path(), 0, 0).trimmed(), QString::asprintf("%.1f s", took / 1000));
}

void timeLookups(QWidget& window, QStringList searches) {
    auto* search = window.findChild<QLineEdit*>("search");
    print("Lookup in the window, to its first verdict",
          percentiles(static_cast<int>(searches.size()), [&](std::uint64_t /*draw*/) {
              const QPointer previous = window.findChild<QLabel*>("lookupVerdict");
              search->setText(searches.takeLast());
              QTest::keyClick(search, Qt::Key_Return);
              waitUntil([&] {
                  const auto* verdict = window.findChild<QLabel*>("lookupVerdict");
                  return verdict != nullptr && verdict != previous && verdict->isVisible();
              });
          }));
}

} // namespace

void timeWindow(const QString& profilePath, qint64 launchedAtMs, const QStringList& searches) {
    const Setup setup{loadProfile(profilePath), credentialsFromEnvironment()};
    theme::apply(Appearance::Light);
    Console console;
    MainWindow& window = console.window();
    window.openShop(setup);
    window.show();
    window.findChild<QPushButton*>("goOrders")->click();
    auto* orders = window.findChild<QTableView*>("orderList");
    waitUntil([&] { return orders->model()->rowCount() > 0; });
    print("Start, to a window with its first orders",
          fill("%1 ms", QDateTime::currentMSecsSinceEpoch() - launchedAtMs));

    timeList(*orders);
    timeExport(window, *window.findChild<OrdersPage*>());
    timeLookups(window, searches);

    window.findChild<QPushButton*>("goOverview")->click();
    Session session(setup);
    QTest::qWait(idleMs / 4);
    const double before = postgresCpuSeconds(session.shopConnection());
    QTest::qWait(idleMs);
    print("The idle console's load on PostgreSQL",
          QString::asprintf("%.2f%% of a core",
                            (postgresCpuSeconds(session.shopConnection()) - before) * 1e5 / idleMs));

    // getrusage would count the benchmark that this process was forked from.
    QFile status("/proc/self/status");
    status.open(QFile::ReadOnly);
    const QString peakKb = QString(status.readAll()).section("VmHWM:", 1).section("kB", 0, 0);
    print("The console's peak memory", fill("%1 MB", peakKb.toLongLong() / 1024));
}

} // namespace chargeonce::test
