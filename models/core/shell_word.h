#pragma once

#include <QString>

namespace chargeonce {

/// Quotes text so that a POSIX shell takes it as one word, and expands nothing in it.
inline QString shellWord(QString text) {
    return '\'' + text.replace('\'', R"('\'')") + '\'';
}

} // namespace chargeonce
