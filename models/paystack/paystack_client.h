#pragma once

#include "models/core/secret.h"
#include "models/domain/charge.h"
#include "models/net/http_client.h"
#include "models/paystack/pacer.h"
#include "models/paystack/settlement.h"

namespace chargeonce {

struct ListPosition;

struct VerifiedCharge {
    Charge charge;   ///< Without its refunds and disputes.
    QByteArray json; ///< Paystack's `data` object as it came. Pass it through `masked` to show or store it.
};

struct ChargeQuery {
    std::optional<Period> created;
    QString status;
    QString customerId;
};

struct ChargePage {
    std::vector<Charge> charges; ///< Without their refunds and disputes.
    QString nextCursor;          ///< Empty on the last page.
    Moment serverTime;
};

struct CheckoutRequest {
    Reference reference;
    Money amount;
    Email email;
    OrderId orderId;
    QUrl callbackUrl; ///< Empty for the one in Paystack's dashboard.
};

struct CheckoutLink {
    QString url;
    QString accessCode;
};

struct RefundRequest {
    TransactionId transaction{};
    Money amount;
    QString reference; ///< Paystack may ignore it and refund twice, but `findRefund` finds it either way.
};

constexpr Duration initializeDeadline = 15s;

/// The one way to Paystack, for one thread at a time. Reads are paced, and tried again after a 429 or a
/// passing fault. A refused key throws an `Invalid` failure, and anything else `Unreachable`.
class PaystackClient {
public:
    PaystackClient(PaystackSettings settings, Secret key, std::shared_ptr<Pacer> pacer, Priority priority,
                   const Cancellation& cancellation = Cancellation::never());

    /// Throws unless Paystack accepts the key.
    void testKey();

    /// Empty if Paystack does not know it.
    std::optional<VerifiedCharge> verify(const Reference& reference);
    std::optional<VerifiedCharge> fetch(TransactionId id);
    std::optional<QString> customerId(const Email& email);

    ChargePage listCharges(const ChargeQuery& query, const QString& cursor = {});
    std::vector<Refund> listRefunds(Moment since);
    std::vector<Dispute> listDisputes(Moment since);
    /// Fills in the charge's refunds and disputes.
    void addReturns(Charge& charge);
    /// These two throw a `Refused` failure if the account or the key may not read settlements.
    std::vector<Settlement> listSettlements(Moment since);
    /// Hands over the payout's transactions a page at a time. One may come twice.
    void readSettledCharges(SettlementId id, const std::function<void(const std::vector<Charge>&)>& onPage);

    /// Sent at most once, and never kept waiting for the rate limit. Empty if Paystack already has the
    /// reference. After any failure but `OutcomeUnknown`, Paystack has not taken it.
    std::optional<CheckoutLink> initialize(const CheckoutRequest& checkout);
    /// Sent at most once. False if Paystack already has the reference, or has returned the charge. After any
    /// failure but `OutcomeUnknown`, Paystack has not taken it.
    bool createRefund(const RefundRequest& refund);
    std::optional<Refund> findRefund(TransactionId transaction, const QString& reference);

    /// For a part of the API that has a class of its own. `reject` throws what an unwanted answer means.
    using Query = std::vector<std::pair<QString, QString>>;
    HttpResponse read(const QString& path, const Query& query) { return get(Endpoint::General, path, query); }
    HttpResponse postOnce(const QString& path, const QByteArray& json);
    [[noreturn]] void reject(const HttpResponse& response) const;

private:
    HttpRequest requestFor(const QString& target) const;
    HttpResponse get(Endpoint endpoint, const QString& path, const Query& query = {},
                     bool mayBeCutShort = false);
    void awaitTurn(Endpoint endpoint);
    std::optional<VerifiedCharge> getCharge(Endpoint endpoint, const QString& path);
    /// Moves `position` to smaller pages if it must.
    HttpResponse getPage(const QString& path, const Query& query, ListPosition& position);
    template <class Parse, class OnPage>
    void forEachPage(const QString& path, const Query& query, Parse parse, const OnPage& onPage);
    template <class Parse>
    auto listAll(const QString& path, const Query& query, Parse parse);
    void requireOwnMode(const Charge& charge) const;

    PaystackSettings m_settings;
    Secret m_key;
    std::shared_ptr<Pacer> m_pacer;
    Priority m_priority;
    const Cancellation& m_cancellation;
    HttpClient m_http;
    int m_mostRows; ///< The largest page that Paystack is thought to allow.
};

} // namespace chargeonce
