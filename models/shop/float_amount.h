#pragma once

#include "models/storage/schema.h"

namespace chargeonce {

/// A column of four-byte floating-point numbers.
bool isSinglePrecision(const Column& column, Dialect dialect);

/// A floating-point column holds only the binary number nearest to an amount, such as 12345.669921875. This
/// gives the decimal that was meant, 12345.67. Empty for any other column, and for a cell that is no number.
std::optional<std::string> decimalOfFloat(std::string_view cell, const Column& column, Dialect dialect);

} // namespace chargeonce
