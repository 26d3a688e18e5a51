#pragma once

#include <cstdint>

/// The colours of workbooks and PDFs, as 0xRRGGBB. Paper is white whatever the console's theme.
namespace chargeonce::paper {

inline constexpr std::int32_t ink = 0x1a1f36;
inline constexpr std::int32_t muted = 0x5d6779;
inline constexpr std::int32_t accent = 0x4a43d9;
inline constexpr std::int32_t rule = 0xd9dfe7;
inline constexpr std::int32_t wash = 0xeef1f5;

} // namespace chargeonce::paper
