#pragma once

#include <QByteArray>

namespace chargeonce {

/// JSON laid out for reading. Only white space between tokens changes: a parser would reorder keys and
/// round long ids.
QByteArray indentedJson(const QByteArray& json);

} // namespace chargeonce
