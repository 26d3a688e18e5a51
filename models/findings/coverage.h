#pragma once

#include "models/core/failure.h"
#include "models/core/moment.h"

#include <QStringList>

namespace chargeonce {

class Session;

/// What the stored alerts cannot speak for within the period, in sentences.
QStringList notCheckedIn(Session& session, Period period);
/// Two parts of that: what is not copied from Paystack, and what the shop may not show.
QStringList unsyncedIn(Session& session, Period period);
QStringList shopGapsIn(Session& session);
/// An unreachable Paystack still leaves a check of what we have: that failure is listed and given back. Any
/// other is thrown.
std::optional<Failure> tryPaystack(QStringList& notChecked, const std::function<void()>& work);
/// A sentence about the shop's orders from before the period; empty if there are none.
QString olderOrdersNote(Session& session, Period period);
/// A sentence about the replica's lag; empty on a primary.
QString replicaNote(Session& session);

} // namespace chargeonce
