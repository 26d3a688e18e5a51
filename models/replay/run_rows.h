#pragma once

#include "models/items/paged_table_model.h"
#include "models/replay/run.h"

namespace chargeonce {

/// A preview says what will be, and a run what was.
enum class Tense { Preview, Result };

Standing standingOf(ItemState state, Tense tense);
Standing standingOf(RunState state);

std::vector<TableColumn> runItemColumns();
/// Its record is the item.
TableRow runItemRow(const RunItem& item, Tense tense);
PageReader runItemReader(RunId id, std::optional<ItemState> state);
PageReader previewReader(const std::vector<RunItem>& items, std::optional<ItemState> state);

std::vector<TableColumn> runColumns();
PageReader runReader();

std::vector<TableColumn> sentWebhookColumns();
PageReader sentWebhookReader(const std::vector<SentWebhook>& events);

} // namespace chargeonce
