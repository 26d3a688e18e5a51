#include "app/sandbox/customers.h"

#include "app/sandbox/paystack_json.h"
#include "app/sandbox/webhook_log.h"
#include "models/core/crypto.h"

namespace chargeonce {
namespace {

constexpr std::size_t customerCount = 1800;
constexpr std::int64_t koboPerNaira = 100;
constexpr std::int64_t deliveryKobo = 1500 * koboPerNaira;
constexpr std::int64_t subscriptionKobo = 6000 * koboPerNaira;
constexpr auto pricesInNaira = std::to_array<std::int64_t>(
    {5000, 3500, 7500, 2500, 4200, 12000, 1800, 9900, 6400, 15500, 8750, 18000, 24500, 32000, 47500, 85000});

/// A customer keeps one card, and the habit of paying by card or by transfer.
void chooseMethod(Charge& charge, bool needsCard) {
    const QByteArray digest = sha256(charge.email.text().toUtf8()).toHex();
    const uint trait = digest.first(7).toUInt(nullptr, 16);
    if (!needsCard && trait % 10 < 3) {
        charge.channel = trait % 10 == 0 && trait % 3 == 0 ? "ussd" : "bank_transfer";
        return;
    }
    charge.channel = "card";
    charge.cardBrand = std::to_array({"visa", "mastercard", "verve"}).at(trait % 3);
    charge.last4 = toText(1000 + trait / 10 % 9000);
    charge.cardSignature = "SIG_" + QString::fromLatin1(digest.last(20));
}

std::int64_t feeFor(Money amount) {
    const std::int64_t flat = amount.minor >= 2500 * koboPerNaira ? 100 * koboPerNaira : 0;
    return std::min(amount.minor * 15 / 1000 + flat, 2000 * koboPerNaira);
}

/// Sets the amounts of a checkout that is not simply for the order's total.
Charge priced(Story story, Charge charge) {
    const std::int64_t total = charge.amount.minor;
    if (story == Story::BearsFee || story == Story::PaysFeeThatShopAdded) {
        // There is a fee on the fee too.
        while (charge.amount.minor - feeFor(charge.amount) < total) {
            charge.amount.minor = total + feeFor(charge.amount);
        }
        charge.requestedMinor = story == Story::BearsFee ? total : charge.amount.minor;
    } else if (story == Story::IsOneKoboShort) {
        charge.requestedMinor = --charge.amount.minor;
    } else if (story == Story::BuysFromPartner) {
        charge.shareMinor = total * 3 / 10 - feeFor(charge.amount);
    }
    return charge;
}

} // namespace

Email Customers::anyone() {
    return normalEmail(fill("customer%1@example.com", 1001 + m_dice.favouring(customerCount)));
}

Visit Customers::ordinaryVisit(Moment at) {
    const double draw = m_dice.fraction();
    const Story story = draw < 0.10   ? Story::WalksAway
                        : draw < 0.13 ? Story::IsDeclined
                        : draw < 0.19 ? Story::PaysAtSecondTry
                                      : Story::Pays;
    return {story, anyone(), at};
}

void Customers::play(const Visit& visit) {
    // A visit takes no real time, so a reader must not see the half of one.
    Transaction transaction(m_shop.connection());
    Purchase purchase{.email = visit.email,
                      .total = basket(),
                      .now = visit.at,
                      .isGuest = visit.story == Story::GuestClicksTwice};
    if (visit.story == Story::Subscribes) {
        purchase.total.minor = subscriptionKobo;
    }
    if (!playWithoutOrder(visit.story, purchase)) {
        placeOrder(purchase);
        playCheckout(visit.story, purchase);
    }
    transaction.commit();
}

bool Customers::playWithoutOrder(Story story, Purchase& purchase) {
    using enum Story;
    switch (story) {
    case PaysByLinkTwice:
        payByLink(purchase);
        [[fallthrough]];
    case PaysByLink:
        payByLink(purchase);
        return true;
    case RenewsTwice:
        renew(purchase);
        purchase.now += 40min;
        [[fallthrough]];
    case Renews:
        renew(purchase);
        return true;
    case PaysAtCounter:
        payAtCounter(purchase);
        return true;
    default:
        return false;
    }
}

void Customers::playCheckout(Story story, Purchase& purchase) {
    using enum Story;
    if (story == IsChargedInKobo) {
        purchase.total.minor /= koboPerNaira;
    }
    Charge first = priced(story, clickPay(purchase));
    first.hasPlan = story == Subscribes;
    switch (story) {
    case IsDeclined:
        decline(purchase, first);
        giveUp(purchase);
        break;
    case WalksAway:
        giveUp(purchase);
        break;
    case PaysAtSecondTry:
        decline(purchase, first);
        payAndNotify(purchase, clickPay(purchase));
        break;
    case ClicksTwice:
    case GuestClicksTwice:
    case ClicksTwiceAndIsRefunded: {
        const Charge second = clickPay(purchase);
        // The order has forgotten the first reference, so the customer sees it unpaid and pays again.
        const Charge surplus = payAndNotify(purchase, first);
        payAndNotify(purchase, second);
        if (story == ClicksTwiceAndIsRefunded) {
            refund(purchase, surplus, surplus.amount.minor);
        }
        break;
    }
    case WebhookIsLost:
        pay(purchase, first);
        break;
    case PaysInOutage:
        payInOutage(purchase, first);
        break;
    case CancelsInOutage:
        payInOutage(purchase, first);
        m_shop.setStatus(purchase.order, "cancelled");
        break;
    case IsRefundedInOutage:
        refund(purchase, payInOutage(purchase, first), first.amount.minor);
        break;
    case HandlerCrashes: {
        const Charge paid = pay(purchase, first);
        m_shop.recordEvent(paid, purchase.now + 1s);
        m_shop.handlePayment(paid, purchase.now + 3min); // Paystack's retry.
        break;
    }
    case TransferComesLate: {
        m_shop.setStatus(purchase.order, "cancelled");
        purchase.now += 26h;
        Charge transfer = first;
        transfer.channel = "bank_transfer";
        payAndNotify(purchase, transfer);
        break;
    }
    case ReturnsUnpaid:
        m_shop.fulfill(decline(purchase, first), purchase.now);
        break;
    case AddsDelivery:
        m_shop.setTotal(purchase.order, purchase.total + Money{deliveryKobo, purchase.total.currency});
        payAndNotify(purchase, first);
        break;
    default:
        playAfterSale(story, purchase, payAndNotify(purchase, first));
    }
}

void Customers::playAfterSale(Story story, Purchase& purchase, Charge charge) {
    using enum Story;
    switch (story) {
    case ReturnsGoods:
        m_shop.setStatus(purchase.order, "refunded");
        [[fallthrough]];
    case IsRefundedFromDashboard:
        refund(purchase, charge, charge.amount.minor);
        break;
    case GetsPartRefund:
        refund(purchase, charge, charge.amount.minor / 5);
        break;
    case WaitsForRefund:
        m_shop.setStatus(purchase.order, "refunded");
        refund(purchase, charge, charge.amount.minor, "retriable");
        break;
    case IsRefundedTwice:
        // Staff sent the same partial refund again.
        charge = refund(purchase, charge, charge.amount.minor / 5);
        charge.refunds.push_back(
            {.amountMinor = charge.amount.minor / 5, .status = "processed", .createdAt = purchase.now + 4s});
        m_paystack.put(std::move(charge));
        break;
    case OpensDispute:
        dispute(purchase, std::move(charge), {});
        break;
    case WinsDispute:
        dispute(purchase, std::move(charge), "merchant-accepted");
        break;
    case WinsChargeback:
        dispute(purchase, std::move(charge), "fraudulent-lost");
        break;
    case Subscribes:
        while ((purchase.now += subscriptionInterval) + shortStoryLength < currentTime()) {
            renew(purchase);
        }
        break;
    case BuysAgainLater:
        purchase.now += 5h;
        [[fallthrough]];
    case OrdersTwice:
        buy(purchase);
        break;
    case KeepsOldReference:
        // The browser's session still holds the paid reference, and the return page trusts it.
        purchase.now += 40s;
        placeOrder(purchase);
        m_shop.setReference(purchase.order, charge.reference);
        m_shop.fulfill(charge, purchase.now + 2s);
        break;
    case PaysOrderAndLink:
        purchase.now += 2h;
        payByLink(purchase);
        break;
    default:
        break;
    }
}

Money Customers::basket() {
    std::int64_t kobo = m_dice.chance(0.4) ? deliveryKobo : 0;
    do {
        kobo += pricesInNaira.at(m_dice.favouring(pricesInNaira.size())) * koboPerNaira;
    } while (m_dice.chance(0.35));
    return {kobo, Currency::naira()};
}

void Customers::placeOrder(Purchase& purchase) {
    m_storefront.placeOrder(purchase.email, purchase.total, purchase.now, [&] {
        return purchase.order = m_shop.placeOrder(purchase.isGuest ? Email() : purchase.email, purchase.total,
                                                  purchase.now);
    });
    purchase.attempts = 0;
}

Charge Customers::initialize(const Purchase& purchase, const Reference& reference) {
    return m_paystack.put({.reference = reference,
                           .status = "abandoned",
                           .amount = purchase.total,
                           .requestedMinor = purchase.total.minor,
                           .createdAt = purchase.now,
                           .email = purchase.email,
                           .channel = "card",
                           .gatewayResponse = "The transaction was not completed",
                           .metadataOrderId = purchase.order});
}

Charge Customers::clickPay(Purchase& purchase) {
    purchase.now += m_dice.between(1s, 3s);
    const Reference reference(++purchase.attempts == 1
                                  ? fill("order_%1", purchase.order)
                                  : fill("order_%1_%2", purchase.order, purchase.attempts));
    m_shop.setReference(purchase.order, reference);
    return initialize(purchase, reference);
}

Charge Customers::pay(Purchase& purchase, Charge charge) {
    purchase.now += m_dice.between(20s, 70s);
    return payAt(std::move(charge), purchase.now);
}

Charge Customers::payAt(Charge charge, Moment at) {
    if (charge.channel != u"bank_transfer" && !charge.isOffline) {
        chooseMethod(charge, charge.hasPlan);
    }
    charge.status = "success";
    charge.gatewayResponse = charge.channel == u"card" ? "Successful" : "Approved";
    charge.paidAt = at;
    charge.feesMinor = feeFor(charge.amount);
    return m_paystack.put(std::move(charge));
}

Charge Customers::payAndNotify(Purchase& purchase, Charge charge) {
    Charge paid = pay(purchase, std::move(charge));
    purchase.now += m_dice.between(500ms, 3s);
    m_shop.handlePayment(paid, purchase.now);
    recordWebhook(paid, purchase.now, 200, "OK");
    return paid;
}

Charge Customers::payInOutage(Purchase& purchase, Charge charge) {
    Charge paid = pay(purchase, std::move(charge));
    recordWebhook(paid, purchase.now + 1s, 502, "<html><body><h1>502 Bad Gateway</h1></body></html>");
    return paid;
}

void Customers::recordWebhook(const Charge& charge, Moment at, int httpStatus, const QByteArray& reply) {
    m_paystack.webhooks().record(paystack_json::chargeSuccessEvent(charge), at, httpStatus, reply);
}

Charge Customers::decline(Purchase& purchase, Charge charge) {
    purchase.now += m_dice.between(20s, 60s);
    chooseMethod(charge, true);
    charge.status = "failed";
    charge.gatewayResponse = m_dice.chance(0.6) ? "Insufficient Funds" : "Declined";
    return m_paystack.put(std::move(charge));
}

Charge Customers::buy(Purchase& purchase) {
    placeOrder(purchase);
    return payAndNotify(purchase, clickPay(purchase));
}

Reference Customers::referenceByPaystack() {
    return Reference(fill("T%1", m_dice.between(100'000'000'000'000, 999'999'999'999'999)));
}

/// A payment page that staff sent by hand: Paystack makes the reference, and no order is named.
void Customers::payByLink(Purchase& purchase) {
    purchase.order = {};
    payAndNotify(purchase, initialize(purchase, referenceByPaystack()));
}

void Customers::payAtCounter(Purchase& purchase) {
    Charge charge = initialize(purchase, referenceByPaystack());
    charge.channel = "pos";
    charge.isOffline = true;
    payAndNotify(purchase, std::move(charge));
}

/// Paystack charges the saved card by itself, and repeats the sign-up's metadata.
void Customers::renew(Purchase& purchase) {
    purchase.total.minor = subscriptionKobo;
    Charge charge = initialize(purchase, referenceByPaystack());
    charge.hasPlan = charge.hasInvoiceAction = true;
    payAndNotify(purchase, std::move(charge));
}

/// The shop cancels what is still unpaid after a day.
void Customers::giveUp(const Purchase& purchase) {
    if (purchase.now + 24h < currentTime()) {
        m_shop.setStatus(purchase.order, "cancelled");
    }
}

Charge Customers::refund(Purchase& purchase, Charge charge, std::int64_t amountMinor, const QString& status) {
    purchase.now += m_dice.between(5h, 48h);
    charge.refunds.push_back({.amountMinor = amountMinor, .status = status, .createdAt = purchase.now});
    charge.status = charge.refunds.back().isProcessed() ? "reversed" : "reversal-pending";
    return m_paystack.put(std::move(charge));
}

/// With no resolution, it is still open.
void Customers::dispute(Purchase& purchase, Charge charge, const QString& resolution) {
    purchase.now += 60h;
    charge.disputes.push_back({.amountMinor = charge.amount.minor,
                               .status = resolution.isEmpty() ? "awaiting-merchant-feedback" : "resolved",
                               .resolution = resolution,
                               .createdAt = purchase.now,
                               .dueAt = purchase.now + 48h});
    m_paystack.put(std::move(charge));
}

} // namespace chargeonce
