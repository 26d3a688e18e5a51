#pragma once

#include "models/paystack/paystack_client.h"

namespace chargeonce {

using PaystackEventId = TextId<struct PaystackEventIdTag>;

constexpr auto paymentEvent = "charge.success";
constexpr std::size_t maxEventsPerResend = 100;

/// Paystack's record of one webhook, and of how the merchant last answered it.
struct SentWebhook {
    PaystackEventId id;
    QString name;        ///< "charge.success".
    TransactionId row{}; ///< The id of what it is about: a transaction's, if it is a payment.
    QString status;      ///< "Delivered", "Pending" or "Failed".
    int httpStatus = 0;  ///< Zero if no answer came.
    int tries = 0;
    Moment createdAt;
    QString endpoint; ///< The code of the account's webhook URL that it went to. May be empty.
    // A list leaves these out.
    QString url;
    QByteArray payload;
    QByteArray reply;

    bool isPayment() const { return name == QLatin1String(paymentEvent); }
    bool isDelivered() const { return status.compare(u"Delivered", Qt::CaseInsensitive) == 0; }
    /// It has been tried, and not accepted.
    bool isFailing() const { return !isDelivered() && (tries > 0 || httpStatus > 0 || status == u"Failed"); }
    /// "HTTP 500", "no answer" or "not tried yet".
    QString answerText() const;

    friend bool operator==(const SentWebhook&, const SentWebhook&) = default;
};

struct HistoryQuery {
    std::optional<Period> created;
    QString name;
    QString status;
};

struct HistoryExtract {
    std::vector<SentWebhook> events; ///< Newest first.
    bool isComplete = true;
};

/// Paystack's webhook history. Every member throws a `Refused` failure if the account or the key has none.
/// There is no resend-matching: it would also resend the events of refunded and cancelled orders.
class WebhookHistory {
public:
    explicit WebhookHistory(PaystackClient& client) : m_client(client) {}

    /// Stops after the page on which it has `limit` events.
    HistoryExtract list(const HistoryQuery& query, std::size_t limit);
    std::optional<SentWebhook> fetch(const PaystackEventId& id);
    /// Empty if Paystack stored no charge.success for the transaction.
    std::optional<SentWebhook> paymentOf(TransactionId transaction);

    /// Not idempotent, so sent at most once. Gives the events that Paystack would not take. After any failure
    /// but `OutcomeUnknown` it has taken none.
    std::vector<PaystackEventId> resend(const std::vector<PaystackEventId>& ids);

private:
    std::optional<SentWebhook> readOne(const QString& path, const PaystackClient::Query& query);
    void requireSuccess(const HttpResponse& response) const;

    PaystackClient& m_client;
};

/// These read Paystack's bodies, and throw an `Unreachable` failure on one that lacks what they need.
SentWebhook parseSentWebhook(const QByteArray& object);
std::vector<SentWebhook> parseSentWebhookList(const QByteArray& body);
std::vector<PaystackEventId> parseResendRefusals(const QByteArray& body);

} // namespace chargeonce
