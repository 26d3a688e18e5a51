#include "models/paystack/list_position.h"

#include "models/core/failure.h"

#include <QRegularExpression>

namespace chargeonce {

ListPosition ListPosition::withRows(int otherRows) const {
    return {.rows = otherRows, .page = std::min<std::int64_t>(page, 1), .cursor = cursor};
}

std::optional<ListPosition> ListPosition::next(const Paging& paging) const {
    // A list that comes numbered although we asked for cursors is followed by number.
    if (paging.pageCount && (page > 0 || (cursor.isEmpty() && paging.nextCursor.isEmpty()))) {
        const std::int64_t number = std::max<std::int64_t>(page, 1);
        if (paging.page.value_or(number) != number && number <= *paging.pageCount) {
            throw Failure(FailureKind::Unreachable,
                          "Paystack sent another page than was asked for. Try again shortly.");
        }
        return number < *paging.pageCount ? std::optional(ListPosition{rows, number + 1}) : std::nullopt;
    }
    if (page > 0 || !paging.hasCursor) {
        throw Failure(FailureKind::Unreachable,
                      "Paystack sent a page that does not say whether more follow. Try again shortly.");
    }
    if (paging.nextCursor.isEmpty()) {
        return std::nullopt;
    }
    if (paging.nextCursor == cursor) {
        throw Failure(FailureKind::Unreachable, "Paystack sent the same page twice. Try again shortly.");
    }
    return ListPosition{.rows = rows, .cursor = paging.nextCursor};
}

QString ListPosition::toText() const {
    return (rows == mostRows ? QString() : fill("rows %1 ", rows)) +
           (page > 0 ? fill("page %1", page) : cursor);
}

ListPosition ListPosition::fromText(const QString& text) {
    static const QRegularExpression form(R"(\A(?:rows (\d+) )?(?:page (\d+)|(.*))\z)");
    const auto parts = form.match(text);
    return {.rows = parts.hasCaptured(1) ? parts.captured(1).toInt() : mostRows,
            .page = parts.captured(2).toLongLong(),
            .cursor = parts.captured(3)};
}

} // namespace chargeonce
