#include "models/items/indented_json.h"

#include <algorithm>

namespace chargeonce {

QByteArray indentedJson(const QByteArray& json) {
    // Past this depth lines stop moving right, so that nesting cannot multiply the size.
    constexpr qsizetype deepestIndent = 20;
    QByteArray result;
    qsizetype depth = 0;
    bool isInString = false;
    bool isEscaped = false;
    char previous = 0;
    for (const char letter : json) {
        if (isInString) {
            isInString = isEscaped || letter != '"';
            isEscaped = !isEscaped && letter == '\\';
            result += letter;
            continue;
        }
        if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') {
            continue;
        }
        const bool closes = letter == '}' || letter == ']';
        const bool hasOpened = previous == '{' || previous == '[';
        depth += (hasOpened ? 1 : 0) - (closes ? 1 : 0);
        if (previous == ',' || hasOpened != closes) {
            result += '\n' + QByteArray(2 * std::clamp<qsizetype>(depth, 0, deepestIndent), ' ');
        } else if (previous == ':') {
            result += ' ';
        }
        result += letter;
        isInString = letter == '"';
        previous = letter;
    }
    return result;
}

} // namespace chargeonce
