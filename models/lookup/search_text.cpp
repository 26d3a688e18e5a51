#include "models/lookup/search_text.h"

#include "models/core/collections.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int longestText = 320;

bool readCardAndAmount(const QString& text, SearchText& search) {
    static const QString card = R"((?:card\s+)?(?:ending\s+(?:in\s+)?)?[*•x. ]*(?<last4>\d{4}))";
    static const QString amount =
        R"((?:[A-Z]{0,3}[₦₵$]?\s?)(?<amount>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d?)?)(?:\s?[A-Z]{3,5})?)";
    static const QString between = R"([,;]?\s+(?:for\s+|on\s+)?)";
    for (const QString& pattern : QStringList{card + between + amount, amount + between + card}) {
        const auto match = QRegularExpression(QRegularExpression::anchoredPattern(pattern),
                                              QRegularExpression::CaseInsensitiveOption)
                               .match(text);
        if (const auto minor =
                parseMinorUnits(match.captured("amount").remove(',').toStdString(), AmountUnit::Major)) {
            search.last4 = match.captured("last4");
            search.amountMinor = *minor;
            return true;
        }
    }
    return false;
}

} // namespace

SearchText readSearchText(const QString& typed) {
    // Text pasted from a chat or a receipt brings invisible marks with it.
    static const QRegularExpression invisible(R"(\p{Cf}|\x{0})");
    const QString text = QString(typed).remove(invisible).simplified();
    if (text.isEmpty() || text.size() > longestText) {
        throw Failure(FailureKind::Invalid,
                      "Type a reference, an order id, an e-mail address, a transaction id, or "
                      "a card's last four digits and the amount, such as 4081 5,000.");
    }
    static const QRegularExpression address(R"([^\s<>"(:,;]+@[^\s<>"),;]*[^\s<>"),;.])");
    SearchText search{.email = normalEmail(address.match(text).captured())};
    if (search.email.isEmpty() && !readCardAndAmount(text, search)) {
        static const QRegularExpression label(R"(^(order\s+#?|#))",
                                              QRegularExpression::CaseInsensitiveOption);
        search.subjects.references = {Reference(text)};
        search.subjects.orders = distinct(std::vector{OrderId(text), OrderId(QString(text).remove(label))});
        if (const std::uint64_t id = text.toULongLong(); toText(id) == text) {
            search.subjects.transactions = {TransactionId{id}};
        }
    }
    return search;
}

} // namespace chargeonce
