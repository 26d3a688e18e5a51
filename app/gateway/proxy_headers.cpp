#include "app/gateway/proxy_headers.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

template <class Names = std::initializer_list<QByteArrayView>>
void drop(HeaderList& headers, const Names& names) {
    std::erase_if(headers, [&](const auto& header) {
        return std::ranges::any_of(names, [&](QByteArrayView name) {
            return name.size() == header.first.size() && isSameHeaderName(header.first, name);
        });
    });
}

void appendTo(HeaderList& headers, const QByteArray& name, QByteArray value) {
    if (const QByteArrayList earlier = headerValues(headers, name); !earlier.isEmpty()) {
        value = earlier.join(", ") + ", " + value;
        drop(headers, {name});
    }
    headers.emplace_back(name, std::move(value));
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
    for (const QByteArray& named : headerValues(headers, "Connection")) {
        drop(headers, pluck(named.split(','), [](const QByteArray& name) { return name.trimmed(); }));
    }
    drop(headers, {"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
                   "Proxy-Connection", "TE", "Trailer", "Transfer-Encoding", "Upgrade"});
}

ServerRequest forwardedRequest(ServerRequest request, const QByteArray& clientAddress,
                               const QByteArray& via) {
    dropHopByHopHeaders(request.headers);
    drop(request.headers, {"Expect", "Content-Length"});
    appendTo(request.headers, QByteArrayLiteral("X-Forwarded-For"), clientAddress);
    appendTo(request.headers, QByteArrayLiteral("Via"), via);
    addIfAbsent(request.headers, QByteArrayLiteral("X-Forwarded-Host"), request.header("Host"));
    addIfAbsent(request.headers, QByteArrayLiteral("X-Forwarded-Proto"), "http");
    return request;
}

} // namespace chargeonce
