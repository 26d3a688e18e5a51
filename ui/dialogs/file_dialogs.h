#pragma once

#include "models/files/file_format.h"

#include <functional>

class QWidget;

namespace chargeonce {

using PathHandler = std::function<void(const QString&)>;

struct FileType {
    QString label;
    QString extension;
};

// Each starts in the folder last used, at first Documents, and calls `chosen` unless it is cancelled.

/// Offers `name` with the extension of the type chosen.
void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    const std::vector<FileType>& types, const PathHandler& chosen);
void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    std::span<const FileFormat> formats, const PathHandler& chosen);
/// `filter` is "Profiles (*.toml)"; every file is offered too.
void askWhichFile(QWidget* parent, const QString& title, const QString& filter, const PathHandler& chosen);

} // namespace chargeonce
