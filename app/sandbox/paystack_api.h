#pragma once

#include "app/sandbox/charge_ledger.h"
#include "models/net/http_message.h"

namespace chargeonce {

/// A query's parameters, decoded as a web server does it: an unescaped "+" is a space.
std::map<QString, QString> queryParameters(const QByteArray& query);

ServerResponse paystackError(int status, const QString& message, const QString& code);

struct ApiSettings {
    bool isLive = false;
    int pageCap = 1000; ///< The most rows in a page, whatever `perPage` asks for.
    bool ignoresRefundReferences = false;
    std::chrono::seconds linkLifetime{}; ///< Zero for checkout links that never expire.
};

/// The endpoints of the simulated Paystack, for a request whose key has been accepted.
ServerResponse answerPaystackRequest(const ServerRequest& request, ChargeLedger& ledger,
                                     const ApiSettings& settings);

} // namespace chargeonce
