#pragma once

#include <QString>

namespace chargeonce {

/// Replaces the content of an existing file, or of a link's target. It keeps its owner, group, mode and ACL.
void rewriteFile(const QString& path, const QByteArray& content);

} // namespace chargeonce
