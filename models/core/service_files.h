#pragma once

#include <QString>

// Where the packaged gateway service keeps its files. CHARGEONCE_SERVICE_ROOT, if set, stands in for "/".
namespace chargeonce {

/// Holds its profile.
QString serviceConfigFolder();
/// Holds its workspace.
QString serviceDataFolder();

/// Hands a new file or folder inside `serviceDataFolder` to that folder's owner and group, so that what an
/// operator creates does not lock the service out, nor the reverse. Does nothing anywhere else.
void shareWithService(const QString& path);

} // namespace chargeonce
