#pragma once

#include <cstdint>

namespace chargeonce::test {

/// Times reading a dashboard export of this many rows, and writing a list as long.
void timeFiles(std::int64_t rows);

} // namespace chargeonce::test
