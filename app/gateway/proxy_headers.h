#pragma once

#include "models/net/http_message.h"

namespace chargeonce {

/// Takes out the headers that belong to one connection, and those that its `Connection` header names.
void dropHopByHopHeaders(HeaderList& headers);

/// The request as the upstream is to see it, with the `X-Forwarded-` headers and the gateway's `Via`.
ServerRequest forwardedRequest(ServerRequest request, const QByteArray& clientAddress, const QByteArray& via);

} // namespace chargeonce
