#pragma once

#include "models/profile/profile.h"

// The workspace of a profile that names none.
namespace chargeonce {

bool usesDefaultWorkspace(const Profile& profile);

/// Where the login chooses the schema, a file beside the workspaces remembers which one the database named.
/// Logins that find the same table then share a workspace, also while the database is down.
bool needsOrdersSchema(const Profile& profile);
void rememberOrdersSchema(const Profile& profile, const QString& schema);
/// `shopIdentity`, with that schema in place of the login once it is known.
QString defaultWorkspaceIdentity(const Profile& profile);

/// A file named after the shop and mode. It lies in the service's folder if the packaged service guards that
/// shop, and otherwise in the user's. It may be a link to one of `earlierWorkspaces`.
QString defaultWorkspacePath(const Profile& profile);

/// Other files that may hold this shop's history: those that 0.2.0 named after the path of this profile, or
/// of another that describes the same shop, the login's own from before its schema was known, and the user's
/// own where the service's has taken its place. The profile's own comes first, then the newest.
QStringList earlierWorkspaces(const Profile& profile);

/// "Workspace: " and where it is, whichever way the profile says so.
QString describeWorkspace(const Profile& profile);

/// Whether 0.2.0 left a workspace for a profile at this path.
bool hasWorkspaceNamedByPath(const QString& profilePath);

} // namespace chargeonce
