#include "tests/soak/traffic.h"

#include <QCommandLineParser>
#include <QElapsedTimer>

#include <iostream>
#include <ranges>

namespace soak {
namespace {

using namespace std::chrono_literals;

/// With no progress for this long, the gateways have not recovered.
constexpr qint64 patienceMs = 90'000;

/// Repeats `step` until it gives zero. False if what it gives stops changing first.
bool countDown(Site& site, std::chrono::milliseconds pause, const std::function<std::int64_t()>& step) {
    QElapsedTimer unchanged;
    for (std::int64_t left = step(), before = 0; left > 0; before = std::exchange(left, step())) {
        if (left != before) {
            unchanged.start();
        } else if (unchanged.hasExpired(patienceMs)) {
            return false;
        }
        site.requireRunning();
        std::this_thread::sleep_for(pause);
    }
    return true;
}

/// False if the gateways stopped answering, or working off what they had stored.
bool drive(const Plan& plan, Site& site, Auditor& auditor) {
    Traffic traffic(plan, site, auditor);
    // Sending waits for the gateways' work, so that faults strike that work and not only the intake.
    const std::int64_t longestBacklog = std::clamp(plan.orders / 4, 200, 20'000);
    const auto reach = [&](std::size_t position, std::size_t limit, std::size_t (Traffic::*count)() const) {
        return countDown(site, 2ms, [&] {
            traffic.allowUpTo(auditor.backlog() > longestBacklog ? 0 : limit);
            return static_cast<std::int64_t>(position) - static_cast<std::int64_t>((traffic.*count)());
        });
    };
    const std::size_t total = plan.items.size();
    const std::size_t halfGap = total / (plan.faults.size() + 1) / 2;
    for (std::size_t done = 0; const Fault& fault : plan.faults) {
        if (!reach(fault.position, std::min(total, fault.position + halfGap), &Traffic::taken)) {
            return false;
        }
        site.crashAndRestart(fault.victim);
        if (++done % 10 == 0) {
            std::cout << done << " faults, " << traffic.answered() << " requests answered\n" << std::flush;
        }
    }
    if (!reach(total, total, &Traffic::answered)) {
        return false;
    }
    std::cout << total << " requests answered, after " << traffic.retries() << " retries\n" << std::flush;
    return countDown(site, 500ms, [&] {
        return std::stoll(
            site.column("SELECT (SELECT count(*) FROM chargeonce.webhook_events WHERE state = "
                        "'waiting') + (SELECT count(*) FROM chargeonce.deliveries WHERE state = "
                        "'waiting')")
                .at(0));
    });
}

bool passes(const Plan& plan, Site& site, Auditor& auditor) {
    QElapsedTimer clock;
    clock.start();
    const bool hasFinished = drive(plan, site, auditor);
    std::cout << auditor.summary() << " It took " << clock.elapsed() / 1000 << " s.\n";
    const Breaches breaches = auditor.judge(site);
    for (const auto& [breach, numbers] : breaches) {
        std::cout << breach << ": " << numbers.size() << ", such as";
        for (const int number : numbers | std::views::take(5)) {
            std::cout << ' ' << number;
        }
        std::cout << '\n';
    }
    if (!hasFinished) {
        std::cout << "The gateways stopped making progress.\n";
    }
    return hasFinished && breaches.empty();
}

int run(const QCommandLineParser& parser) {
    const auto number = [&](const char* name, int least) {
        bool isNumber = false;
        const int value = parser.value(name).toInt(&isNumber);
        if (!isNumber || value < least) {
            throw std::runtime_error(
                QString("--%1 takes a number from %2.").arg(name).arg(least).toStdString());
        }
        return value;
    };
    const Size size{number("events", 100), number("kills", 0), number("restarts", 0),
                    static_cast<std::uint64_t>(number("seed", 0))};
    const Plan plan(size);
    std::cout << "Seed " << size.seed << ": " << size.kills << " kills, and " << size.restarts
              << " restarts each of PostgreSQL and Redis\n"
              << std::flush;
    Auditor auditor;
    const Server upstream([&](const Request& request) { return auditor.onUpstream(request); });
    Site site({parser.value("program"), plan.orders, upstream.port(), !parser.isSet("keys-in-postgres")});
    try {
        if (passes(plan, site, auditor)) {
            std::cout << "Passed: no acknowledged event lost, no order fulfilled twice, no key run twice.\n";
            return 0;
        }
    } catch (const std::exception& problem) {
        std::cout << problem.what() << '\n';
    }
    std::cout << "Failed. The logs are in " << site.keepFiles().toStdString() << '\n';
    return 1;
}

} // namespace
} // namespace soak

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Crashes two gateways and their servers under load, and audits the outcome.");
    parser.addHelpOption();
    parser.addOptions({{"events", "Distinct events, before they are duplicated.", "N", "1000000"},
                       {"kills", "Times that a gateway gets kill -9.", "N", "100"},
                       {"restarts", "Times that each of PostgreSQL and Redis is crashed.", "N", "10"},
                       {"seed", "Decides the order of requests and faults.", "N", "1"},
                       {"keys-in-postgres", "Keeps keys in the workspace, and not in Redis."},
                       {"program", "The chargeonce-cli to try.", "FILE",
                        QCoreApplication::applicationDirPath() + "/chargeonce-cli"}});
    parser.process(application);
    try {
        return soak::run(parser);
    } catch (const std::exception& problem) {
        std::cerr << problem.what() << '\n';
        return 2;
    }
}
