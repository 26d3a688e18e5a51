#pragma once

#include "models/domain/charge.h"
#include "models/net/http_message.h"
#include "models/storage/connection.h"

namespace chargeonce {

/// The demo merchant's own code over the default schema, with the flaws that such code usually has.
/// One serves one thread.
class DemoShop {
public:
    /// Creates the file and its tables if they are absent.
    explicit DemoShop(const DatabaseUrl& url);

    Connection& connection() { return *m_connection; }

    OrderId placeOrder(const Email& email, Money total, Moment at);
    /// Flaw: an order remembers only its latest attempt.
    void setReference(const OrderId& id, const Reference& reference);
    void setTotal(const OrderId& id, Money total);
    void setStatus(const OrderId& id, const QString& status);

    /// Flaw: a repeated request adds its line again.
    std::int64_t addCartLine(const QString& item);
    /// Ships once for each key.
    void ship(const OrderId& id, const QString& deliveryKey);

    /// The webhook handler's first step. False if it has seen the event before.
    bool recordEvent(const Charge& charge, Moment at);
    /// Its second step, which the return page also takes. Flaw: it checks neither amount nor status.
    void fulfill(const Charge& charge, Moment at);
    /// Flaw: the marker comes first and on its own, so after a crash between the steps retries are ignored.
    void handlePayment(const Charge& charge, Moment at);

    /// The endpoint: checks the signature, then handles the payment.
    ServerResponse serveWebhook(const ServerRequest& request, const Secret& paystackKey);

private:
    std::unique_ptr<Connection> m_connection;
};

} // namespace chargeonce
