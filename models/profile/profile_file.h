#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Throws an `Invalid` failure that names the line, the key and the fix.
Profile loadProfile(const QString& path);
/// Writes `profile.path` whole, leaving out what is at its default.
void saveProfile(const Profile& profile);
/// Sets `workspace.url = "shop"`, and keeps the rest of the file as it was written.
void recordInstalled(const QString& path);

/// Throws an `Invalid` failure unless `url` is https, or http on loopback.
void requireSafeBaseUrl(const QUrl& url);

} // namespace chargeonce
