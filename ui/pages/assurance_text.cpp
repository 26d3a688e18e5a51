#include "ui/pages/assurance_text.h"

namespace chargeonce {

Reassurance reassuranceOf(const ShopWatch& watch) {
    if (watch.isAllClear()) {
        return {Tone::Good, "All clear",
                "The shop and Paystack were both read in the last two minutes, and no alert is open."};
    }
    if (const auto& failure = watch.totalsFailure()) {
        return {Tone::Danger, "The alerts could not be read", failure->message()};
    }
    if (watch.assurance() == Assurance::Partial) {
        return {Tone::Warning, "No alerts in what could be checked",
                "Some things could not be checked. The overview lists them."};
    }
    for (const auto& [name, source] : namedSources(watch.health())) {
        if (source.failure || (source.readAt && !source.isFresh(currentTime()))) {
            return {Tone::Warning, "Could not check",
                    fill("%1 is not up to date, so there may be problems that are not shown.", name)};
        }
    }
    return {Tone::Info, "Still checking", "Alerts appear as the shop and Paystack are compared."};
}

std::vector<std::pair<QString, SourceHealth>> namedSources(const Health& health) {
    return {{"Database", health.shop}, {"Paystack", health.paystack}, {"Comparison", health.rules}};
}

} // namespace chargeonce
