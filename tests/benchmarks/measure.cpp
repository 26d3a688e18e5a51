#include "tests/benchmarks/measure.h"

#include <QElapsedTimer>
#include <QProcess>
#include <QTextStream>

#include <random>

namespace chargeonce::test {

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

QProcessEnvironment environmentFor(const DefaultShop& shop) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert("PAYSTACK_SECRET_KEY", shop.paystack.key().reveal());
    variables.insert("CHARGEONCE_DB_PASSWORD", shop.database.password().reveal());
    variables.insert("PGPASSWORD", shop.database.password().reveal());
    return variables;
}

QString timed(const DefaultShop& shop, const QStringList& command) {
    QProcess process;
    process.setProcessEnvironment(environmentFor(shop));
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

QString timedCli(const DefaultShop& shop, const QStringList& arguments) {
    return timed(shop,
                 QStringList{CHARGEONCE_BIN_DIR "/chargeonce-cli", "--profile", shop.setup.profile.path} +
                     arguments);
}

} // namespace chargeonce::test
