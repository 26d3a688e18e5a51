#pragma once

#include "models/replay/run_preview.h"

namespace chargeonce {

struct Selected {
    QString description;
    std::vector<Reference> payments; ///< Each once, and current in our copy of Paystack.
    std::vector<SentWebhook> otherEvents;
    QStringList notes;
    QStringList notChecked;
};

/// Throws an `Invalid` failure for a selection that names nothing, or more than a run takes.
Selected resolveSelection(Session& session, const RepairSelection& selection, const Progress& progress);

} // namespace chargeonce
