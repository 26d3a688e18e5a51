#pragma once

#include "models/core/moment.h"

namespace chargeonce {

class Session;

/// What made the hit rate of a stretch: how many requests were repeats, on which routes, and of which key
/// where that is still known. An empty `route` stands for all.
QString readStretchStory(Session& session, Period stretch, const QString& route);

} // namespace chargeonce
