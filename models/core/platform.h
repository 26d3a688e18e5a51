#pragma once

#include <QString>

namespace chargeonce {

QString osUserName();

/// The folders for workspaces, for indexes that can be rebuilt, and for profiles.
QString dataFolder();
QString cacheFolder();
QString configFolder();

/// Creates an empty file that only its owner can read, with its folders, unless it exists.
void createPrivateFile(const QString& path);
/// Replaces a file whole or not at all; only its owner can read it.
void writePrivateFile(const QString& path, const QByteArray& content);

} // namespace chargeonce
