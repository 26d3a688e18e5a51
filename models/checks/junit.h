#pragma once

#include "models/checks/check.h"

namespace chargeonce {

/// One test case for each step. A step that was not checked is skipped, and if the check cannot pass without
/// it, an error: a CI server counts a skipped case as green.
QByteArray junitXml(const CheckReport& report);

} // namespace chargeonce
