#include "app/console/console.h"
#include "models/core/version.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QTextStream>

#include <span>

using namespace chargeonce;

namespace {

constexpr int badUsage = 2;

/// Read before the application exists, so that --help and --version need no display.
QStringList argumentsOf(int argc, char** argv) {
    QStringList arguments;
    for (const char* argument : std::span(argv, static_cast<std::size_t>(argc))) {
        arguments.append(QString::fromLocal8Bit(argument));
    }
    return arguments;
}

} // namespace

int main(int argc, char** argv) {
    const QString usage = "Usage: chargeonce [--profile FILE | --demo]\n\n"
                          "Finds and repairs double charges in a Paystack shop.\n\n"
                          "  --profile FILE  Open the shop that this profile describes.\n"
                          "  --demo          Open a simulated shop; needs no account or network.\n"
                          "  --version       Print the version.\n"
                          "  -h, --help      Print this.\n";
    QCommandLineParser parser;
    parser.addOptions({{"profile", {}, "FILE"},
                       QCommandLineOption("demo"),
                       QCommandLineOption("version"),
                       QCommandLineOption(QStringList{"h", "help"})});
    QString mistake;
    if (!parser.parse(argumentsOf(argc, argv))) {
        mistake = parser.errorText();
    } else if (!parser.positionalArguments().isEmpty()) {
        mistake = fill("Unexpected argument '%1'.", parser.positionalArguments().constFirst());
    } else if (parser.isSet("profile") && parser.isSet("demo")) {
        mistake = "Give either --profile or --demo, not both.";
    }
    if (!mistake.isEmpty()) {
        QTextStream(stderr) << mistake << "\n\n" << usage;
        return badUsage;
    }
    if (parser.isSet("help") || parser.isSet("version")) {
        QTextStream(stdout) << (parser.isSet("help") ? usage : "chargeonce " + version() + '\n');
        return 0;
    }

    const QApplication application(argc, argv);
    QApplication::setApplicationName("ChargeOnce");
    QApplication::setDesktopFileName("org.chargeonce.ChargeOnce");
    theme::apply(theme::savedAppearance());
    Console console;
    if (parser.isSet("demo")) {
        console.openDemo();
    } else if (parser.isSet("profile")) {
        console.window().openProfile(parser.value("profile"));
    }
    console.window().show();
    return QApplication::exec();
}
