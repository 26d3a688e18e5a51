#pragma once

#include "models/files/file_format.h"

#include <functional>

class QWidget;

namespace chargeonce {

/// `filter` is worded like "Profiles (*.toml)". It calls `chosen` unless it is cancelled.
void askWhichFile(QWidget* parent, const QString& title, const QString& filter,
                  const std::function<void(const QString&)>& chosen);

/// Offers `name` with the extension of the format chosen, and calls `chosen` unless it is cancelled.
void askWhereToSave(QWidget* parent, const QString& title, const QString& name,
                    std::span<const FileFormat> formats, const std::function<void(const QString&)>& chosen);

} // namespace chargeonce
