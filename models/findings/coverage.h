#pragma once

#include "models/core/moment.h"

#include <QStringList>

namespace chargeonce {

class Session;

/// What the stored alerts cannot speak for within the period, in sentences.
QStringList notCheckedIn(Session& session, Period period);
/// A sentence about the shop's orders from before the period; empty if there are none.
QString olderOrdersNote(Session& session, Period period);
/// A sentence about the replica's lag; empty on a primary.
QString replicaNote(Session& session);

} // namespace chargeonce
