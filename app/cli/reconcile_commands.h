#pragma once

#include "app/cli/catalogue.h"

namespace chargeonce::cli {

/// `reconcile` and the commands under it.
std::vector<Command> reconcileCommands();

} // namespace chargeonce::cli
