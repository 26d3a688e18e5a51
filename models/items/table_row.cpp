#include "models/items/table_row.h"

namespace chargeonce {
namespace {

struct TextOf {
    const QTimeZone& zone;

    QString operator()(std::monostate /*blank*/) const { return {}; }
    QString operator()(const QString& text) const { return text; }
    QString operator()(Money money) const { return toText(money); }
    QString operator()(Moment moment) const { return localText(moment, zone); }
    QString operator()(const Standing& standing) const { return standing.label; }
    QString operator()(TimeSince since) const {
        return durationText(std::max(currentTime() - since.moment, Duration::zero())) + " ago";
    }
    QString operator()(TimeUntil until) const {
        const Duration left = until.moment - currentTime();
        return left > Duration::zero() ? durationText(left) : QString();
    }
};

} // namespace

QString groupedText(std::int64_t number) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(number));
}

QString textOf(const CellValue& value, const QTimeZone& zone) {
    return std::visit(TextOf{zone}, value);
}

} // namespace chargeonce
