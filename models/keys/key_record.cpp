#include "models/keys/key_record.h"

namespace chargeonce {

bool fitsRoute(const QString& pattern, const QString& path) {
    const QStringList wanted = pattern.split('/');
    const QStringList segments = path.split('/');
    for (qsizetype i = 0; i < wanted.size(); ++i) {
        if (wanted[i] == "**") {
            return true;
        }
        if (i == segments.size() || (wanted[i] == "*" ? segments[i].isEmpty() : wanted[i] != segments[i])) {
            return false;
        }
    }
    return wanted.size() == segments.size();
}

} // namespace chargeonce
