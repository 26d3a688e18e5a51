#include "app/http/response_head.h"

#include <boost/beast/http/status.hpp>

#include <stdexcept>

namespace chargeonce {
namespace {

bool hasLineBreak(const QByteArray& text) {
    return text.contains('\r') || text.contains('\n');
}

} // namespace

ResponseHead headOf(const ServerResponse& response, ResponseTerms terms, bool isStreamed) {
    namespace http = boost::beast::http;
    const bool isBodiless = response.status == 204 || response.status == 304;
    ResponseHead head{.hasBody = !terms.isHead && !isBodiless, .keepsAlive = terms.keepsAlive};
    const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)));
    constexpr qsizetype usualHeadBytes = 512;
    head.bytes.reserve(usualHeadBytes + response.body.size()); // The body follows in the same buffer.
    head.bytes.append("HTTP/1.1 ").append(QByteArray::number(response.status)).append(' ');
    head.bytes.append(reason.data(), std::ssize(reason)).append("\r\n");

    QByteArray length;
    for (const auto& [name, value] : response.headers) {
        if (hasLineBreak(name) || hasLineBreak(value)) {
            throw std::invalid_argument("A header holds a line break.");
        }
        if (isSameHeaderName(name, "Content-Length")) {
            length = value;
        } else if (isSameHeaderName(name, "Connection")) {
            head.keepsAlive = head.keepsAlive && !isSameHeaderName(value, "close");
        } else {
            head.bytes.append(name).append(": ").append(value).append("\r\n");
        }
    }
    if (!isBodiless && !isStreamed && (head.hasBody || !response.body.isEmpty())) {
        length = QByteArray::number(response.body.size());
    }
    if (!length.isEmpty()) {
        head.bytes.append("Content-Length: ").append(length).append("\r\n");
    } else if (head.hasBody && terms.takesChunks) {
        head.isChunked = true;
        head.bytes += "Transfer-Encoding: chunked\r\n";
    } else if (head.hasBody) {
        head.keepsAlive = false;
    }
    if (!head.keepsAlive) {
        head.bytes += "Connection: close\r\n";
    } else if (!terms.takesChunks) {
        head.bytes += "Connection: keep-alive\r\n";
    }
    head.bytes += "\r\n";
    return head;
}

} // namespace chargeonce
