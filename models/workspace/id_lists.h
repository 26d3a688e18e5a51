#pragma once

#include "models/core/collections.h"
#include "models/core/text.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace chargeonce {

/// A list of ids in one column, as a JSON array.
template <class Id>
QString encodeIds(const std::vector<Id>& ids) {
    return QJsonDocument(QJsonArray::fromStringList(toTexts(ids))).toJson(QJsonDocument::Compact);
}

template <class Id>
std::vector<Id> decodeIds(const QString& json) {
    return pluck(QJsonDocument::fromJson(json.toUtf8()).array(),
                 [](const QJsonValue& id) { return Id(id.toString()); });
}

} // namespace chargeonce
