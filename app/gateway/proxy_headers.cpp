#include "app/gateway/proxy_headers.h"

namespace chargeonce {
namespace {

void drop(HeaderList& headers, const QByteArrayList& names) {
    std::erase_if(headers, [&](const auto& header) {
        return std::ranges::any_of(
            names, [&](const QByteArray& name) { return isSameHeaderName(header.first, name.trimmed()); });
    });
}

void appendTo(HeaderList& headers, const QByteArray& name, const QByteArray& value) {
    const QByteArrayList values = headerValues(headers, name) << value;
    drop(headers, {name});
    headers.emplace_back(name, values.join(", "));
}

void addIfAbsent(HeaderList& headers, const QByteArray& name, const QByteArray& value) {
    if (!value.isEmpty() && headerValues(headers, name).isEmpty()) {
        headers.emplace_back(name, value);
    }
}

} // namespace

void dropHopByHopHeaders(HeaderList& headers) {
    if (!headerValues(headers, "Transfer-Encoding").isEmpty()) {
        drop(headers, {"Content-Length"});
    }
    drop(headers, headerValues(headers, "Connection").join(',').split(',') +
                      QByteArrayList{"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
                                     "Proxy-Connection", "TE", "Trailer", "Transfer-Encoding", "Upgrade"});
}

ServerRequest forwardedRequest(ServerRequest request, const QByteArray& clientAddress,
                               const QByteArray& via) {
    dropHopByHopHeaders(request.headers);
    drop(request.headers, {"Expect", "Content-Length"});
    appendTo(request.headers, "X-Forwarded-For", clientAddress);
    appendTo(request.headers, "Via", via);
    addIfAbsent(request.headers, "X-Forwarded-Host", request.header("Host"));
    addIfAbsent(request.headers, "X-Forwarded-Proto", "http");
    return request;
}

} // namespace chargeonce
