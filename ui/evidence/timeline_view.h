#pragma once

#include "models/lookup/timeline.h"

#include <QWidget>

namespace chargeonce {

/// Events down a rail, oldest first. Of a long history it shows the newest, and offers the rest.
QWidget* makeTimeline(const std::vector<TimelineEvent>& events, const QTimeZone& zone);

} // namespace chargeonce
