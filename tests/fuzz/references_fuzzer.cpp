#include "models/core/collections.h"
#include "models/core/failure.h"
#include "models/domain/matcher.h"
#include "models/lookup/search_text.h"
#include "tests/fuzz/property.h"

namespace chargeonce::fuzz {
namespace {

std::vector<OrderId> namedBy(const QString& reference) {
    static const Matcher matcher{MatchingSettings()};
    return matcher.namedOrders({.reference = Reference(reference)});
}

void checkNames(const QString& text) {
    static const QRegularExpression attempt(R"(\A_[0-9]+\z)");
    static const QRegularExpression time(R"(\A_[0-9]{10,13}\z)");
    for (const OrderId& order : namedBy(text)) {
        const QString prefix = "order_" + order.text();
        require(text == prefix ||
                (text.startsWith(prefix) && attempt.match(text.sliced(prefix.size())).hasMatch()) ||
                (text.startsWith(order.text()) && time.match(text.sliced(order.text().size())).hasMatch()));
    }
    if (!text.isEmpty() && !text.contains('\n') && !text.contains('\r')) {
        for (const char* pattern : {"order_%1", "order_%1_2", "%1_1800000000"}) {
            require(contains(namedBy(fill(pattern, text)), OrderId(text)));
        }
    }
}

void checkSearch(const QString& text) {
    const auto search = attempt([&] { return readSearchText(text); });
    if (search) {
        const std::array meanings{!search->email.isEmpty(), !search->last4.isEmpty(),
                                  !search->subjects.references.empty()};
        require(std::ranges::count(meanings, true) == 1 && search->amountMinor >= 0);
    }
    // Whatever Paystack takes as a reference is looked up as one.
    static const QRegularExpression reference(R"(\A[A-Za-z0-9_.=-]{1,100}\z)");
    if (reference.match(text).hasMatch()) {
        require(search && search->subjects.references == std::vector{Reference(text)});
    }
}

} // namespace

void check(const QByteArray& input) {
    checkNames(QString::fromUtf8(input));
    checkSearch(QString::fromUtf8(input));
}

} // namespace chargeonce::fuzz
