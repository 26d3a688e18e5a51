#include "app/cli/catalogue.h"
#include "models/core/version.h"

#include <QCoreApplication>
#include <QScopeGuard>

namespace chargeonce::cli {
namespace {

const Command* findCommand(const QStringList& words) {
    const auto command = std::ranges::find_if(commands(), [&](const Command& known) {
        const QStringList name = known.name.split(' ');
        return words.mid(0, name.size()) == name;
    });
    return command != commands().end() ? &*command : nullptr;
}

/// Help, or the reason why these words are no command.
void explain(const QCommandLineParser& parser, Report& report) {
    const QStringList words = parser.positionalArguments();
    const QString group = words.isEmpty() ? QString() : words.first() + ' ';
    if (std::ranges::none_of(commands(),
                             [&](const Command& known) { return known.name.startsWith(group); })) {
        rejectUsage(fill("There is no command \"%1\". `chargeonce-cli --help` lists them.", words.first()));
    }
    describeCommands(group, report.text);
    if (!parser.isSet("help")) {
        rejectUsage("Name one of the commands that `chargeonce-cli --help` lists.");
    }
}

void checkUsage(const Command& command, const QCommandLineParser& parser, qsizetype argumentCount) {
    const QString usage = fill("Usage: chargeonce-cli %1 %2", command.name, command.usage).trimmed();
    for (const QString& option : parser.optionNames()) {
        if (!command.takes(option)) {
            rejectUsage(fill("`%1` does not take --%2. %3", command.name, option, usage));
        }
    }
    if (argumentCount < command.fewestArguments || argumentCount > command.mostArguments) {
        rejectUsage(fill("`%1` was given too %2 arguments. %3", command.name,
                         argumentCount < command.fewestArguments ? "few" : "many", usage));
    }
}

void dispatch(const QCommandLineParser& parser, Report& report) {
    const Command* command = findCommand(parser.positionalArguments());
    if (parser.isSet("version")) {
        report.text.line("chargeonce-cli " + version());
    } else if (command == nullptr) {
        explain(parser, report);
    } else if (parser.isSet("help")) {
        describeCommand(*command, report.text);
    } else {
        Invocation call(parser, parser.positionalArguments().mid(command->name.count(' ') + 1));
        checkUsage(*command, parser, call.arguments().size());
        const auto nameWorkspace = qScopeGuard([&] { call.nameWorkspace(report); });
        command->run(call, report);
    }
}

ExitStatus run(const QStringList& arguments) {
    QCommandLineParser parser;
    parser.addOptions(options());
    Report report;
    try {
        if (!parser.parse(arguments)) {
            rejectUsage(parser.errorText() + " `chargeonce-cli COMMAND --help` lists a command's options.");
        }
        dispatch(parser, report);
    } catch (const Failure& failure) {
        report.fail(failure);
    } catch (const std::exception& fault) {
        report.fail(
            {FailureKind::OutcomeUnknown,
             fill("ChargeOnce stopped on a fault of its own (%1). Please report it, and read the audit "
                  "log before repeating a change.",
                  fault.what())});
    }
    const bool isAboutItself = (parser.isSet("help") || parser.isSet("version")) && !report.failure;
    if (const auto printed = attempt([&] { report.print(parser.isSet("json") && !isAboutItself); });
        !printed) {
        printError(printed.error().message());
        return ExitStatus::NotKnown;
    }
    return report.status;
}

} // namespace
} // namespace chargeonce::cli

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    return static_cast<int>(chargeonce::cli::run(QCoreApplication::arguments()));
}
