#pragma once

#include "models/core/failure.h"
#include "models/core/moment.h"

#include <QStringList>

namespace chargeonce {

class Session;

/// The gaps in what the stored alerts say of the period, in sentences. Each could hide a finding.
QStringList notCheckedIn(Session& session, Period period);
/// Two parts of that: what is not copied from Paystack, and what the shop may not show.
QStringList unsyncedIn(Session& session, Period period);
QStringList shopGapsIn(Session& session);
/// An unreachable Paystack still leaves a check of what we have: that failure is listed and given back. Any
/// other is thrown.
std::optional<Failure> tryPaystack(QStringList& notChecked, const std::function<void()>& work);
/// Checks the shop's webhook endpoint. An account that has no webhook history is a note, and a history that
/// could not be read is a gap.
void tryEndpointCheck(Session& session, QStringList& gaps, QStringList& notes);
/// A sentence about the shop's orders from before the period; empty if there are none.
QString olderOrdersNote(Session& session, Period period);
/// A sentence about the replica's lag; empty on a primary.
QString replicaNote(Session& session);

} // namespace chargeonce
