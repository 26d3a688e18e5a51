#pragma once

#include "models/replay/run_preview.h"

#include <stop_token>

namespace chargeonce {

struct Setup;

/// Stores what was previewed as a paused run, with an audit row. Items that the preview turned down stay so.
RunId createRun(Session& session, const RunPreview& preview, const QString& reason);

/// Works on a run, with sessions of its own, until it finishes, stops itself, or is paused or cancelled, and
/// gives it as it then is. `pause` pauses it once the webhooks that have left are judged. Throws a `Refused`
/// failure if it is over, or if another process is at work.
Run carryOutRun(const Setup& setup, RunId id, const std::stop_token& pause = {},
                const Progress& progress = ignoreProgress);

/// Both reach a run in any process. They throw a `Refused` failure if it is over.
void pauseRun(Session& session, RunId id);
void cancelRun(Session& session, RunId id);

} // namespace chargeonce
