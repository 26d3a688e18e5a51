#pragma once

#include <QString>

#include <functional>

namespace chargeonce {

/// Told what long work is doing, such as "Copying charges: 12,000 so far". Called on the working thread.
using Progress = std::function<void(const QString& activity)>;

inline void ignoreProgress(const QString& /*activity*/) {}

} // namespace chargeonce
