#pragma once

#include "models/jobs/shop_watch.h"

class QHBoxLayout;
class QLineEdit;
class QVBoxLayout;
class QWidget;

namespace chargeonce {

class ListPanel;

/// Adds a page's title to `page`, and gives the row, whose right end takes controls.
QHBoxLayout* addPageHeading(QVBoxLayout* page, const QString& title, const QString& subtitle);
/// Adds a row for filters to `page`.
/// What is chosen in this row is remembered.
QHBoxLayout* addFilterRow(QVBoxLayout* page);
constexpr auto filterRowName = "filters";
/// A list and its detail, in the given proportions, with a divider that can be dragged.
QWidget* makeListAndDetail(QWidget* list, int listWidth, QWidget* detail, int detailWidth);
/// Calls `search` once typing pauses, or at once on Enter.
void onSearch(QLineEdit* field, const std::function<void()>& search);
/// Keeps a list of the mirror's rows current, and says how far the first copy is.
void followMirror(ListPanel* list, ShopWatch& watch);

/// The gateway is another process, so nothing announces what it writes. This shows it within a second.
constexpr std::chrono::milliseconds gatewayPollInterval = 400ms;
void pollWhileShown(ListPanel* list, std::chrono::milliseconds interval = gatewayPollInterval);

} // namespace chargeonce
