#include "models/net/http_message.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {

QByteArray joinedHeader(const HeaderList& headers, QByteArrayView name, QByteArrayView separator) {
    std::optional<QByteArray> joined;
    for (const auto& [itsName, value] : headers) {
        if (isSameHeaderName(itsName, name)) {
            joined = joined ? joined->append(separator).append(value) : value;
        }
    }
    return joined.value_or(QByteArray());
}

ServerResponse problemResponse(int status, const QString& title, const QString& detail) {
    const QJsonObject problem{{"status", status}, {"title", title}, {"detail", detail}};
    return {status,
            {{"Content-Type", "application/problem+json"}},
            QJsonDocument(problem).toJson(QJsonDocument::Compact)};
}

} // namespace chargeonce
