#pragma once

#include "models/core/cancellation.h"

#include <QUrl>

#include <map>
#include <memory>

namespace chargeonce {

bool isLoopbackHost(const QString& host);

struct HttpRequest {
    QUrl url;
    QList<QByteArray> headers;      ///< "Name: value".
    std::optional<QByteArray> body; ///< Makes it a POST.
    Duration deadline = 30s;        ///< For the whole exchange.
    /// An answer that is too long to hold, or to arrive by the deadline, is cut short instead of failing.
    bool mayBeCutShort = false;
    bool bypassesProxy = false; ///< Whatever the environment says. A request to loopback always does.
    QString authorities;        ///< A file of certificate authorities to trust.
    bool trustsSystemAuthorities = true; ///< As well as those.
};

struct HttpResponse {
    int status = 0;
    std::map<QByteArray, QByteArray> headers; ///< Names in lower case.
    QByteArray body;
    bool isCutShort = false;

    QByteArray header(const QByteArray& name) const;
};

/// A blocking client for one thread at a time. It never follows a redirect, and sends a POST at most once.
class HttpClient {
public:
    explicit HttpClient(const Cancellation& cancellation = Cancellation::never());
    ~HttpClient();
    Q_DISABLE_COPY_MOVE(HttpClient)

    /// Throws `OutcomeUnknown` for a POST that went out and got no answer, else `Unreachable`.
    HttpResponse send(const HttpRequest& request);

private:
    struct Handles;
    std::unique_ptr<Handles> m_handles;
    const Cancellation& m_cancellation;
};

} // namespace chargeonce
