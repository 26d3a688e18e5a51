#pragma once

#include "models/workspace/workspace.h"

namespace chargeonce::test {

/// Stores a key that lives for an hour.
void addKey(const Workspace& workspace, const QString& key, const QString& state = "completed");
/// The first column of each row, in order and with a space between.
QString column(const Workspace& workspace, const QString& query);
QString keysIn(const Workspace& workspace);

/// Where 0.2.0 kept the workspace of the profile at `profilePath`, under the data folder `folder`.
QString pathNamedWorkspace(const QString& folder, const QString& profilePath);
/// A workspace at `path`, held open as another process would hold it.
std::unique_ptr<Connection> openWorkspace(const QString& path, Mode mode = Mode::Test);

} // namespace chargeonce::test
