#pragma once

#include "ui/evidence/facts.h"

#include <QLayout>

namespace chargeonce {

/// A gap could hide a finding, so it is a warning. A note only says what the shop does not have.
inline void addGapsAndNotes(QLayout& layout, const QStringList& gaps, const QStringList& notes) {
    if (!gaps.isEmpty()) {
        layout.addWidget(makeNotes(gaps, Tone::Warning));
    }
    if (!notes.isEmpty()) {
        layout.addWidget(makeNotes(notes, Tone::Info));
    }
}

} // namespace chargeonce
