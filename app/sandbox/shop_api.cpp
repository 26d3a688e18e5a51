#include "app/sandbox/shop_api.h"

#include <QUuid>

namespace chargeonce::shop_api {
namespace {

namespace json = paystack_json;

ServerRequest keyedPost(const QByteArray& path, const json::Members& body) {
    return {.method = "POST",
            .path = path,
            .headers = {{"Idempotency-Key", QUuid::createUuid().toByteArray(QUuid::WithoutBraces)},
                        {"Content-Type", "application/json"}},
            .body = json::object(body)};
}

} // namespace

ServerRequest cartRequest(std::int64_t product) {
    return keyedPost(cartPath, {{"sku", json::string(fill("SKU-%1", product))}, {"quantity", "1"}});
}

ServerRequest orderRequest(const Email& email, Money total) {
    return keyedPost(ordersPath,
                     {{"email", json::string(email.text())}, {"amount", toText(total.minor).toLatin1()}});
}

ServerRequest withOtherQuantity(ServerRequest cartRequest) {
    cartRequest.body.replace("1}", "2}");
    return cartRequest;
}

ServerResponse jsonAnswer(int status, const json::Members& body) {
    return {
        status, {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}}, json::object(body)};
}

ServerResponse cartAnswer(std::int64_t line, const ServerRequest& request) {
    return jsonAnswer(201, {{"line", toText(line).toLatin1()}, {"item", request.body}});
}

} // namespace chargeonce::shop_api
