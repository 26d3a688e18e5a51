#include "models/core/text.h"

#include <QLocale>

namespace chargeonce {

QString counted(std::int64_t count, const QString& noun) {
    return fill("%1 %2%3", QLocale(QLocale::English).toString(qint64{count}), noun, count == 1 ? "" : "s");
}

} // namespace chargeonce
