#pragma once

#include "app/sandbox/demo_shop.h"
#include "app/sandbox/simulated_paystack.h"
#include "app/sandbox/storefront.h"

namespace chargeonce {

/// What happens on one customer's visit. A story only acts on the shop and on Paystack; whether it
/// leaves a fault behind is for the rules to find.
enum class Story {
    Pays,
    WalksAway,
    IsDeclined,
    PaysAtSecondTry,
    ReturnsGoods,
    GetsPartRefund,
    OpensDispute,
    BuysAgainLater,
    ClicksTwice,
    ClicksTwiceAndIsRefunded,
    OrdersTwice,
    WebhookIsLost,
    HandlerCrashes,
    TransferComesLate,
    ReturnsUnpaid,
    IsRefundedFromDashboard,
    WinsDispute,
    KeepsOldReference,
    IsChargedInKobo,
    AddsDelivery,
    PaysByLink,
    PaysByLinkTwice,
    PaysOrderAndLink,
    PaysInOutage,
    CancelsInOutage,
    IsRefundedInOutage,
    Subscribes,
    Renews,
    RenewsTwice,
    PaysAtCounter,
    GuestClicksTwice,
    BearsFee,
    PaysFeeThatShopAdded,
    IsOneKoboShort,
    BuysFromPartner,
    WinsChargeback,
    WaitsForRefund,
    IsRefundedTwice,
};

/// Most stories are over this soon. Those with a refund, a dispute or a second visit take up to
/// `longStoryLength`.
constexpr Duration shortStoryLength = 3min;
constexpr Duration longStoryLength = 72h;
constexpr Duration subscriptionInterval = std::chrono::days(30);

struct Visit {
    Story story = Story::Pays;
    Email email;
    Moment at;
};

/// Plays the demo's customers against its shop and its Paystack. Serves one thread.
class Customers {
public:
    Customers(SimulatedPaystack& paystack, DemoShop& shop, Storefront& storefront)
        : m_paystack(paystack), m_shop(shop), m_storefront(storefront) {}

    Email anyone();
    /// A visit on which the shop does nothing wrong.
    Visit ordinaryVisit(Moment at);
    void play(const Visit& visit);
    Money basket();
    /// Pays an open checkout at Paystack, and tells nobody.
    Charge payAt(Charge charge, Moment at);

private:
    /// A visit under way. Each step moves its clock on.
    struct Purchase {
        Email email;
        Money total;
        Moment now;
        OrderId order;
        int attempts = 0;
        bool isGuest = false; ///< The order is saved with no address.
    };

    /// False if the story has an order.
    bool playWithoutOrder(Story story, Purchase& purchase);
    void playCheckout(Story story, Purchase& purchase);
    void playAfterSale(Story story, Purchase& purchase, Charge charge);

    void placeOrder(Purchase& purchase);
    Charge initialize(const Purchase& purchase, const Reference& reference);
    Charge clickPay(Purchase& purchase);
    Charge pay(Purchase& purchase, Charge charge);
    Charge payAndNotify(Purchase& purchase, Charge charge);
    Charge payInOutage(Purchase& purchase, Charge charge);
    void recordWebhook(const Charge& charge, Moment at, int httpStatus, const QByteArray& reply);
    Charge decline(Purchase& purchase, Charge charge);
    Charge buy(Purchase& purchase);
    Reference referenceByPaystack();
    void payByLink(Purchase& purchase);
    void payAtCounter(Purchase& purchase);
    void renew(Purchase& purchase);
    void giveUp(const Purchase& purchase);
    Charge refund(Purchase& purchase, Charge charge, std::int64_t amountMinor,
                  const QString& status = "processed");
    void dispute(Purchase& purchase, Charge charge, const QString& resolution);

    SimulatedPaystack& m_paystack;
    DemoShop& m_shop;
    Storefront& m_storefront;
    Dice m_dice{11};
};

} // namespace chargeonce
