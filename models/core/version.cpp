#include "models/core/version.h"

namespace chargeonce {

QString version() {
    return CHARGEONCE_VERSION;
}

} // namespace chargeonce
