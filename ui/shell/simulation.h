#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace chargeonce {

/// What the window is told about a simulated shop, whose workings it does not know.
struct Simulation {
    struct Stunt {
        QString label;
        std::function<QString()> start; ///< Returns at once, with a sentence on what to watch for.
    };

    std::vector<Stunt> troubles;
    /// Puts the gateway in front of the shop, where it starts, or takes it away. Returns at once, with a
    /// sentence on what that changes.
    std::function<QString(bool isProtected)> setProtected;
};

} // namespace chargeonce
