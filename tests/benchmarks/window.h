#pragma once

#include <QStringList>

namespace chargeonce::test {

/// Opens the console on a profile and times it. It has a process to itself, so that its start and its memory
/// are its own.
void timeWindow(const QString& profilePath, qint64 launchedAtMs, const QStringList& searches);

} // namespace chargeonce::test
