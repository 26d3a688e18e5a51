#include "app/cli/commands.h"
#include "app/sandbox/demo.h"
#include "models/core/platform_process.h"
#include "models/core/shell_word.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace chargeonce::cli {

void runDemo(Invocation& call, Report& /*report*/) {
    std::vector<Trouble> troubles;
    for (const QString& code : call.values("trouble")) {
        troubles.push_back(chosen<Trouble>("trouble", code));
    }
    platform::holdStopSignals();
    Demo demo;
    demo.setProtected(!call.has("no-gateway"));
    QStringList incidents;
    for (const Trouble trouble : troubles) {
        incidents.append(demo.makeTrouble(trouble));
    }

    // This key is made up, and opens nothing but the simulation.
    const QString key = QString::fromUtf8(demo.paystackKey().reveal());
    Report started;
    started.json = {{"profile", demo.profilePath()},
                    {"paystack_key", key},
                    {"gateway", demo.gatewayUrl().toString()},
                    {"trouble", QJsonArray::fromStringList(incidents)}};
    started.text.line("A simulated shop and a simulated Paystack are trading. In another terminal, try:");
    started.text.gap();
    started.text.line("export PAYSTACK_SECRET_KEY=" + key, 2);
    started.text.line(fill("%1 --profile %2 scan", shellWord(QCoreApplication::applicationFilePath()),
                           shellWord(demo.profilePath())),
                      2);
    started.text.gap();
    started.text.line(fill("The gateway listens on %1.", demo.gatewayUrl().toString()));
    started.text.list("Trouble:", incidents);
    started.text.line("Ctrl+C stops the demo and removes its files.");
    started.print(call.has("json"));

    platform::awaitStopSignal();
}

} // namespace chargeonce::cli
