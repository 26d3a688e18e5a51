#include "models/core/failure.h"
#include "models/keys/request_identity.h"
#include "tests/fuzz/property.h"

#include <QJsonDocument>

namespace chargeonce::fuzz {
namespace {

/// Empty for a body that is refused.
QString fingerprint(const QByteArray& body) {
    return attempt([&] {
               return fingerprintOf({.headers = {{"Content-Type", "application/json"}}, .body = body}).hash;
           })
        .value_or(QString());
}

/// Qt's parser is the judge of whether an upstream could tell two bodies apart.
void checkDistinct(const QByteArray& first, const QByteArray& second) {
    if (const QString print = fingerprint(first); !print.isEmpty() && print == fingerprint(second)) {
        require(QJsonDocument::fromJson(first) == QJsonDocument::fromJson(second));
    }
}

void checkSpellings(const QJsonDocument& document) {
    const QByteArray compact = document.toJson(QJsonDocument::Compact);
    const QByteArray indented = document.toJson(QJsonDocument::Indented);
    // Half of a surrogate pair is not Unicode, and such a body counts byte for byte.
    if (!compact.contains("\\ud")) {
        require(fingerprint(compact) == fingerprint(indented));
        require(fingerprint(R"({"a":)" + compact + R"(,"b":1})") ==
                fingerprint(R"({ "b" : 1, "\u0061" : )" + indented + '}'));
    }
    const QString print = fingerprint('[' + compact + ",1]");
    require(print.isEmpty() ||
            (print != fingerprint("[1," + compact + ']') && print != fingerprint('[' + compact + ",1.0]")));
}

} // namespace

/// The input is a start, two middles and an end, so that the two bodies are nearly the same.
void check(const QByteArray& input) {
    const QByteArray first = partOf(input, 0) + partOf(input, 1) + partOf(input, 3);
    checkDistinct(first, partOf(input, 0) + partOf(input, 2) + partOf(input, 3));
    if (const QJsonDocument document = QJsonDocument::fromJson(first); !document.isNull()) {
        checkSpellings(document);
    }
}

} // namespace chargeonce::fuzz
