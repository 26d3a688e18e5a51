#pragma once

#include "models/domain/repair.h"

namespace chargeonce {

class Session;
struct Profile;
struct RepairPlan;

/// Both read Paystack and the primary database afresh, and throw a `Refused` failure if the profile or the
/// account allows no change.
RepairReport previewRerun(Session& session, const Reference& reference);
RepairReport rerunFulfillment(Session& session, const Reference& reference, const QString& reason,
                              const QString& typedReference = {});

/// Their parts, for a run of many.
void requireWritable(const Profile& profile);
QStringList deliveryWarnings(const Profile& profile);
RepairReport rerunPlanned(Session& session, RepairPlan planned, const QString& reason);

} // namespace chargeonce
