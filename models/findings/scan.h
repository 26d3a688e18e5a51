#pragma once

#include "models/core/progress.h"
#include "models/findings/alert_store.h"

namespace chargeonce {

class Session;

struct ScanRequest {
    std::optional<Period> period; ///< Empty syncs the last 35 days, and lists every open alert.
    bool offline = false;
};

struct ScanReport {
    std::vector<Alert> alerts;              ///< Open, worst first.
    std::int64_t outsidePeriod = 0;         ///< Open alerts that the period leaves out.
    QStringList notChecked;                 ///< Gaps, in sentences: each could hide a finding.
    QStringList notes;                      ///< What the shop or the period simply does not have.
    QString coverage;                       ///< What was checked, and how fresh it is.
    std::optional<Failure> paystackFailure; ///< Paystack could not be read, or never has been.
    std::optional<Failure> keyStoreFailure;
};

ScanReport scan(Session& session, const ScanRequest& request, const Progress& progress = ignoreProgress);

} // namespace chargeonce
