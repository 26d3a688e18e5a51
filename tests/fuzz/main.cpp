#include "tests/fuzz/property.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    chargeonce::fuzz::check(QByteArray(data, static_cast<qsizetype>(size)));
    return 0;
}
