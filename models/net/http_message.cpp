#include "models/net/http_message.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {

ServerResponse problemResponse(int status, const QString& title, const QString& detail) {
    const QJsonObject problem{{"status", status}, {"title", title}, {"detail", detail}};
    return {status,
            {{"Content-Type", "application/problem+json"}},
            QJsonDocument(problem).toJson(QJsonDocument::Compact)};
}

} // namespace chargeonce
