#include "models/files/file_format.h"

#include "models/core/failure.h"

#include <QDir>

namespace chargeonce {

FileFormat formatToWrite(const QString& path, std::span<const FileFormat> allowed) {
    const QFileInfo file(path);
    const auto format = fromCode<FileFormat>(file.suffix().toLower());
    if (!format || std::ranges::find(allowed, *format) == allowed.end()) {
        QStringList extensions;
        for (const FileFormat each : allowed) {
            extensions.append(u'.' + codeOf(each));
        }
        throw Failure(FailureKind::Invalid,
                      fill("Cannot tell what to write from the name %1. End it in one of %2.", path,
                           extensions.join(", ")));
    }
    if (!file.dir().exists()) {
        throw Failure(FailureKind::Invalid,
                      fill("Cannot write %1: its folder does not exist. Create it or choose another.", path));
    }
    return *format;
}

} // namespace chargeonce
