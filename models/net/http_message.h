#pragma once

#include <QByteArrayList>
#include <QString>

#include <vector>

namespace chargeonce {

/// Names and values as they were written, in order; a name may repeat.
using HeaderList = std::vector<std::pair<QByteArray, QByteArray>>;

inline bool isSameHeaderName(QByteArrayView left, QByteArrayView right) {
    return left.size() == right.size() && left.compare(right, Qt::CaseInsensitive) == 0;
}

inline QByteArrayList headerValues(const HeaderList& headers, QByteArrayView name) {
    QByteArrayList values;
    for (const auto& [itsName, value] : headers) {
        if (isSameHeaderName(itsName, name)) {
            values.append(value);
        }
    }
    return values;
}

QByteArray joinedHeader(const HeaderList& headers, QByteArrayView name, QByteArrayView separator);

/// A request that reached a server of ours.
struct ServerRequest {
    QByteArray method;
    QByteArray path;  ///< Still percent-encoded.
    QByteArray query; ///< What follows the "?", still percent-encoded.
    HeaderList headers;
    QByteArray body;

    /// A repeated header's values are joined with commas, as HTTP defines.
    QByteArray header(QByteArrayView name) const { return joinedHeader(headers, name, ", "); }
};

struct ServerResponse {
    int status = 0;
    HeaderList headers;
    QByteArray body;

    friend bool operator==(const ServerResponse&, const ServerResponse&) = default;
};

/// An `application/problem+json` error.
ServerResponse problemResponse(int status, const QString& title, const QString& detail);

} // namespace chargeonce
