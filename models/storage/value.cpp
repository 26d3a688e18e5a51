#include "models/storage/value.h"

#include "models/core/failure.h"

#include <charconv>

namespace chargeonce {

std::int64_t Row::integer(int column) const {
    if (isNull(column)) {
        return 0;
    }
    const std::string_view digits = view(column);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) {
        throw Failure(
            FailureKind::Invalid,
            fill("The database holds \"%1\" where a whole number belongs. Check the column mapping.",
                 digits.substr(0, 40)));
    }
    return number;
}

QByteArray Row::blob(int column) const {
    const std::string_view bytes = view(column);
    return {bytes.data(), static_cast<qsizetype>(bytes.size())};
}

std::optional<Moment> Row::optionalMoment(int column) const {
    return isNull(column) ? std::nullopt : std::optional(moment(column));
}

std::optional<std::int64_t> Row::optionalInteger(int column) const {
    return isNull(column) ? std::nullopt : std::optional(integer(column));
}

} // namespace chargeonce
