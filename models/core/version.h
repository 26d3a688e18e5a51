#pragma once

#include <QString>

namespace chargeonce {

/// Such as "1.2.0".
QString version();

} // namespace chargeonce
