#pragma once

#include "models/domain/finding.h"
#include "ui/widgets/controls.h"

namespace chargeonce {

class Navigator;

/// The button for a finding's next step, or null if it has none.
QPushButton* makeNextStepButton(const Finding& finding, Navigator& navigator, ButtonKind kind);
/// Findings as cards: each verdict, its next step and the button for it. A verdict that is
/// the page's `headline` is not said twice, and the step that the page itself is (`taken`) gets no button.
QWidget* makeFindingCards(const std::vector<Finding>& findings, const QString& headline, NextAction taken,
                          Navigator& navigator);
/// The best text to look up the finding's customer by.
QString lookupTextOf(const Finding& finding);

} // namespace chargeonce
