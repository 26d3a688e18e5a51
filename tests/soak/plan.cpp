#include "tests/soak/plan.h"

#include <algorithm>
#include <random>

namespace soak {
namespace {

constexpr int noticeEvery = 10;
constexpr int keyEvery = 4;
/// An item moves by up to this many orders, and a late repeat by up to the second.
constexpr int shuffledWithin = 100;
constexpr int repeatedWithin = 5000;

std::vector<Item> trafficFor(int orders, std::mt19937_64& random) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<std::pair<int, Item>> placed;
    const auto add = [&](int place, Item item, int repeatOneIn) {
        placed.emplace_back(place, item);
        while (below(repeatOneIn) == 0) {
            // Half of the repeats race the first through the other gateway, and half come long after.
            item.gateway ^= 1;
            placed.emplace_back(place + (below(2) * below(std::min(repeatedWithin, orders / 4))), item);
        }
    };
    for (int number = 1; number <= orders; ++number) {
        const int place = number + below(shuffledWithin);
        const auto gateway = static_cast<std::uint8_t>(below(2));
        add(place, {number, Kind::Payment, gateway}, 5);
        if (number % paidTwiceEvery == 0) {
            add(place, {number, Kind::SecondPayment, static_cast<std::uint8_t>(gateway ^ 1)}, 5);
        }
        if (number % noticeEvery == 0) {
            add(number + below(shuffledWithin), {number, Kind::Notice, gateway}, 5);
        }
        if (number % keyEvery == 0) {
            add(number + below(shuffledWithin), {number, Kind::KeyedRequest, gateway}, 2);
        }
    }
    std::ranges::stable_sort(placed, {}, &std::pair<int, Item>::first);
    std::vector<Item> items;
    items.reserve(placed.size());
    for (const auto& [place, item] : placed) {
        items.push_back(item);
    }
    return items;
}

std::vector<Fault> faultsFor(const Size& size, std::size_t items, std::mt19937_64& random) {
    std::vector<Victim> victims(size.restarts, Victim::Postgres);
    victims.insert(victims.end(), size.restarts, Victim::Redis);
    for (int kill = 0; kill < size.kills; ++kill) {
        victims.push_back(random() % 2 == 0 ? Victim::FirstGateway : Victim::SecondGateway);
    }
    std::ranges::shuffle(victims, random);
    const std::size_t gap = items / (victims.size() + 1);
    std::vector<Fault> faults;
    faults.reserve(victims.size());
    for (const Victim victim : victims) {
        faults.push_back({((faults.size() + 1) * gap) + (random() % ((gap / 4) + 1)), victim});
    }
    return faults;
}

} // namespace

Plan::Plan(const Size& size) : orders(static_cast<int>(((size.events + 11LL) / 12) * 10)) {
    // Ten orders make twelve events: one of them is paid twice, and there is one notice.
    std::mt19937_64 random(size.seed);
    items = trafficFor(orders, random);
    faults = faultsFor(size, items.size(), random);
}

std::int64_t transactionIdOf(const Item& item) {
    return ((static_cast<int>(item.kind) + 1) * 1'000'000'000LL) + item.number;
}

std::string bodyOf(const Item& item, const std::string& paidAt) {
    const std::string number = std::to_string(item.number);
    const std::string id = std::to_string(transactionIdOf(item));
    if (item.kind == Kind::KeyedRequest) {
        return R"({"number":)" + number + '}';
    }
    if (item.kind == Kind::Notice) {
        return R"({"event":"transfer.success","data":{"domain":"test","id":)" + id + R"(,"number":)" +
               number + "}}";
    }
    return R"({"event":"charge.success","data":{"id":)" + id +
           R"(,"domain":"test","status":"success","reference":"order_)" + number +
           (item.kind == Kind::SecondPayment ? "_2" : "") + R"(","amount":)" + std::to_string(priceMinor) +
           R"(,"currency":"NGN","channel":"card","created_at":")" + paidAt + R"(","paid_at":")" + paidAt +
           R"(","metadata":{"order_id":")" + number + R"("},"customer":{"email":"buyer)" + number +
           R"(@example.com"},"authorization":{"last4":"4081"}}})";
}

} // namespace soak
