#pragma once

#include "app/sandbox/paystack_json.h"
#include "models/net/http_message.h"

/// The demo shop's HTTP interface, as its browsers and its server both know it.
namespace chargeonce::shop_api {

constexpr auto cartPath = "/cart/items";
constexpr auto ordersPath = "/orders";
constexpr auto deliveryPath = "/deliver";
constexpr Duration cartKeyLife = 12h;

/// Each has a new Idempotency-Key.
ServerRequest cartRequest(std::int64_t product);
ServerRequest orderRequest(const Email& email, Money total);
/// The same key with another body.
ServerRequest withOtherQuantity(ServerRequest cartRequest);

ServerResponse jsonAnswer(int status, const paystack_json::Members& body);
ServerResponse cartAnswer(std::int64_t line, const ServerRequest& request);

} // namespace chargeonce::shop_api
