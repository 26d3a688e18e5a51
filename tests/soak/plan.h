#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace soak {

enum class Kind : std::uint8_t {
    Payment,       ///< A charge.success for the order.
    SecondPayment, ///< Another, under its own id, that races the first for the order's lock.
    Notice,        ///< An event that is only forwarded.
    KeyedRequest,
};

struct Item {
    int number = 0; ///< The order, notice or key, from 1.
    Kind kind = Kind::Payment;
    std::uint8_t gateway = 0; ///< The one that is tried first.
};

enum class Victim { FirstGateway, SecondGateway, Postgres, Redis };

struct Fault {
    std::size_t position = 0; ///< It strikes once this many items have been taken up.
    Victim victim = Victim::FirstGateway;
};

struct Size {
    int events = 0; ///< Distinct ones, before they are duplicated.
    int kills = 0;
    int restarts = 0; ///< Of each server.
    std::uint64_t seed = 0;
};

/// What is sent, in which order, and what breaks when. The same size and seed give the same plan.
struct Plan {
    explicit Plan(const Size& size);

    int orders = 0;
    std::vector<Item> items;
    std::vector<Fault> faults;
};

constexpr int paidTwiceEvery = 10;
constexpr int priceMinor = 500'000;

std::int64_t transactionIdOf(const Item& item);
std::string bodyOf(const Item& item, const std::string& paidAt);

} // namespace soak
