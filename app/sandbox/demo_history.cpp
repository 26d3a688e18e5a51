#include "app/sandbox/demo_history.h"

namespace chargeonce {
namespace {

using std::chrono::days;

constexpr Duration salesHistory = days(30);

constexpr double salesPerMinute = 0.068;
constexpr double cartRequestsPerMinute = 1.2;

/// Trade at this hour and on this day in Lagos, where the average is about 1.
double busyness(Moment at) {
    constexpr auto byHour = std::to_array({0.35, 0.2, 0.1, 0.1, 0.1, 0.2, 0.4, 0.7, 1.0, 1.2, 1.35, 1.45,
                                           1.6,  1.6, 1.4, 1.3, 1.3, 1.4, 1.6, 1.8, 1.8, 1.5, 1.0,  0.55});
    constexpr auto fromSunday = std::to_array({0.75, 0.95, 0.95, 1.0, 1.0, 1.2, 1.15});
    const Moment local = at + 1h;
    const auto day = std::chrono::floor<days>(local);
    return byHour.at((local - day) / 1h) * fromSunday.at(std::chrono::weekday(day).c_encoding());
}

/// Ordinary sales go back to before last month, so that it is whole and can be closed.
Moment firstSale(Moment now) {
    const std::chrono::year_month_day today(std::chrono::floor<days>(now));
    const std::chrono::sys_days lastMonth((today.year() / today.month() - std::chrono::months(1)) / 1);
    return lastMonth - days(3);
}

/// A story that happens a few times in the month.
struct Rarity {
    Story story;
    int times;
    Duration latest = 1h; ///< How long ago, at the least.
    Duration earliest = salesHistory;
};

constexpr auto rarities = std::to_array<Rarity>({
    {Story::ClicksTwice, 5},
    {Story::OrdersTwice, 3},
    {Story::WebhookIsLost, 3, 1h, days(6)},
    {Story::HandlerCrashes, 2, 1h, days(6)},
    {Story::ReturnsUnpaid, 2},
    {Story::KeepsOldReference, 2},
    {Story::IsChargedInKobo, 1},
    {Story::AddsDelivery, 2},
    {Story::PaysByLink, 2},
    {Story::PaysByLinkTwice, 1},
    {Story::TransferComesLate, 3, longStoryLength},
    {Story::ReturnsGoods, 8, longStoryLength},
    {Story::GetsPartRefund, 3, longStoryLength},
    {Story::IsRefundedFromDashboard, 2, longStoryLength},
    {Story::WinsDispute, 1, days(10)},
    {Story::OpensDispute, 1, longStoryLength, longStoryLength + 6h},
    {Story::BearsFee, 6},
    {Story::BuysFromPartner, 24},
});

/// Customers with one visit each and an address that is easy to type into Lookup.
struct Example {
    const char* name;
    Story story;
    Duration ago;
};

constexpr auto examples = std::to_array<Example>({
    {"twice", Story::ClicksTwice, 47min},
    {"refunded", Story::ClicksTwiceAndIsRefunded, days(4)},
    {"two.orders", Story::BuysAgainLater, 30h},
    {"once", Story::Pays, 2h},
    {"failed.attempt", Story::PaysAtSecondTry, 3h},
    {"declined", Story::IsDeclined, 4h},
    {"unclear", Story::PaysOrderAndLink, 20h},
    {"lost.webhook", Story::WebhookIsLost, 95min},
    {"crash", Story::HandlerCrashes, 5h},
    {"subscriber", Story::Subscribes, subscriptionInterval + 9h},
    {"new.subscriber", Story::Subscribes, days(8)},
    {"two.plans", Story::RenewsTwice, 26h},
    {"guest", Story::GuestClicksTwice, 7h},
    {"fee.added", Story::PaysFeeThatShopAdded, days(9)},
    {"kobo.short", Story::IsOneKoboShort, days(11)},
    {"part.refund", Story::GetsPartRefund, days(12)},
    {"split", Story::BuysFromPartner, days(13)},
    {"chargeback", Story::WinsChargeback, days(14)},
    {"stuck.refund", Story::WaitsForRefund, days(5)},
    {"two.refunds", Story::IsRefundedTwice, days(6)},
});

/// For most of an hour, two days ago, the shop's webhook endpoint answered 502.
void addOutage(std::vector<Visit>& visits, Moment now) {
    constexpr int payments = 14;
    constexpr Duration gap = 3min;
    const Moment start = now - 53h;
    const Period quiet{start - shortStoryLength, start + payments * gap + shortStoryLength};
    std::erase_if(visits, [&](const Visit& visit) {
        return quiet.contains(visit.at) &&
               (visit.story == Story::Pays || visit.story == Story::PaysAtSecondTry);
    });
    for (int number = 0; number < payments; ++number) {
        const Story story = number == 4   ? Story::CancelsInOutage
                            : number == 9 ? Story::IsRefundedInOutage
                                          : Story::PaysInOutage;
        visits.push_back(
            {story, normalEmail(fill("outage%1@example.com", number + 1)), start + number * gap});
    }
}

/// Trade that has no order: a renewal a day, and three sales at the counter. Paystack gives all of a
/// terminal's payments one address.
void addTradeWithoutOrders(std::vector<Visit>& visits, Moment now) {
    constexpr int subscribers = subscriptionInterval / days(1);
    for (auto day = std::chrono::ceil<days>(firstSale(now)); day + days(1) < now; day += days(1)) {
        const auto member = 1 + day.time_since_epoch().count() % subscribers;
        visits.push_back({Story::Renews, normalEmail(fill("member%1@example.com", member)), day + 6h});
        for (int sale = 0; sale < 3; ++sale) {
            visits.push_back(
                {Story::PaysAtCounter, normalEmail("pos_demo@paystack.com"), day + 12h + sale * 4min});
        }
    }
}

} // namespace

void playPastSales(Customers& customers, Moment now) {
    Dice dice(3);
    std::vector<Visit> visits;
    for (Moment minute = firstSale(now); minute + 1min < now - shortStoryLength; minute += 1min) {
        if (dice.chance(salesPerMinute * busyness(minute))) {
            visits.push_back(customers.ordinaryVisit(minute + dice.between(0s, 1min)));
        }
    }
    // Their own dice put them at the same ages in every run, clear of the outage.
    Dice rareDice(4);
    for (const Rarity& rarity : rarities) {
        for (int time = 0; time < rarity.times; ++time) {
            visits.push_back(
                {rarity.story, customers.anyone(), now - rareDice.between(rarity.latest, rarity.earliest)});
        }
    }
    for (const Example& example : examples) {
        visits.push_back(
            {example.story, normalEmail(fill("%1@example.com", example.name)), now - example.ago});
    }
    addTradeWithoutOrders(visits, now);
    addOutage(visits, now);
    std::ranges::sort(visits, std::less(), &Visit::at);
    for (const Visit& visit : visits) {
        customers.play(visit);
    }
}

void playPastPayouts(SimulatedPaystack& paystack, Moment now) {
    constexpr Duration lagosOffset = 1h;
    constexpr Duration reachesBank = 9h;
    for (auto day = std::chrono::ceil<days>(firstSale(now)); day <= now; day += days(1)) {
        if (std::chrono::weekday(day).iso_encoding() <= 5) {
            paystack.settle(day - lagosOffset, day, day + reachesBank <= now ? "success" : "processing");
        }
    }
}

void playPastBrowsing(Storefront& storefront, Moment now) {
    constexpr Duration step = 5s;
    constexpr Duration promotion = 90min; // It is still on when the demo starts, and explains the pace.
    Dice dice(5);
    for (Moment at = now - guardedHistory; at + 2 * step < now; at += step) {
        const double perMinute = now - at < promotion ? 7 : cartRequestsPerMinute * busyness(at);
        if (dice.chance(perMinute / (1min / step))) {
            storefront.addToCart(at + dice.between(0s, step), storefront.usualGlitch());
        }
    }
    storefront.addToCart(now - 3h, Glitch::Hang);
    storefront.addToCart(now - 4min, Glitch::Hang);
    storefront.addToCart(now - 2min, Glitch::ServerError);

    // Some hours ago a few browsers were caught in a retry loop.
    for (Moment at = now - 7h; at < now - 7h + 12min; at += 2min) {
        const ServerRequest request = storefront.addToCart(at, Glitch::Impatient);
        for (int retry = 1; retry <= 6; ++retry) {
            storefront.resend(request, at + retry * 15s);
        }
    }
}

} // namespace chargeonce
