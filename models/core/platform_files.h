#pragma once

#include <QString>

// The system calls about who owns a file.
namespace chargeonce::platform {

/// True if this process runs as root, or as both the owner and the group of the file.
bool runsAsOwnerOf(const QString& path);
/// Creates an empty file, unless it exists, that everyone who can write `model` can write. False if there is
/// no way to.
bool createWritableLike(const QString& path, const QString& model);

} // namespace chargeonce::platform
