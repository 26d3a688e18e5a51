#pragma once

#include "models/net/http_message.h"

namespace chargeonce {

/// What the request allows its answer to be.
struct ResponseTerms {
    bool isHead = false;
    bool takesChunks = true;
    bool keepsAlive = false;
};

/// The status line and headers, and how the body follows them.
struct ResponseHead {
    QByteArray bytes;
    bool hasBody = true;
    bool isChunked = false;
    bool keepsAlive = false;
};

/// The length is that of the body, unless more is to be streamed or it is left out, as for HEAD: then a
/// `Content-Length` in the response stands. Throws if the response cannot be written as HTTP.
ResponseHead headOf(const ServerResponse& response, ResponseTerms terms, bool isStreamed);

} // namespace chargeonce
