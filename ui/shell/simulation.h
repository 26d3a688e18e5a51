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
};

} // namespace chargeonce
