#pragma once

#include "app/cli/commands.h"

namespace chargeonce::cli {

struct Command {
    QString name;  ///< One word or two.
    QString usage; ///< What follows the name. The options that it mentions are the ones the command takes.
    qsizetype fewestArguments = 0;
    qsizetype mostArguments = 0;
    QString summary;
    QStringList details; ///< Lines of its help.
    void (*run)(Invocation&, Report&) = nullptr;

    bool takes(const QString& option) const;
};

const std::vector<Command>& commands();
const QList<QCommandLineOption>& options();

/// Lists the commands whose name starts with `group`.
void describeCommands(const QString& group, Printout& text);
void describeCommand(const Command& command, Printout& text);

} // namespace chargeonce::cli
