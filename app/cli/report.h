#pragma once

#include "app/cli/terminal.h"
#include "models/core/failure.h"

#include <QJsonObject>

namespace chargeonce::cli {

enum class ExitStatus { Done = 0, NeedsAttention = 1, BadUsage = 2, NotKnown = 3 };

/// A command's answer in both of its forms.
struct Report {
    Printout text;
    QJsonObject json;
    ExitStatus status = ExitStatus::Done;
    std::optional<Failure> failure; ///< What kept the command from a whole answer.

    void fail(const Failure& cause);
    void needsAttentionIf(bool condition);
    /// An answer with a gap in it is not clean, though one that needs attention says so first.
    void notKnownIf(bool condition);
    void listNotChecked(const QStringList& gaps, const QStringList& notes);
    void print(bool asJson) const;
};

} // namespace chargeonce::cli
