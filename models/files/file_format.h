#pragma once

#include "models/core/enum_names.h"

#include <span>

namespace chargeonce {

enum class FileFormat { Xlsx, Csv, Json, Pdf };
/// A format's code is its extension.
constexpr auto namesOf(FileFormat /*tag*/) {
    return std::to_array<EnumName<FileFormat>>({{FileFormat::Xlsx, "xlsx", "Excel workbook"},
                                                {FileFormat::Csv, "csv", "CSV"},
                                                {FileFormat::Json, "json", "JSON"},
                                                {FileFormat::Pdf, "pdf", "PDF summary"}});
}

inline constexpr std::array tableFormats{FileFormat::Xlsx, FileFormat::Csv, FileFormat::Json};
inline constexpr std::array reportFormats{FileFormat::Xlsx, FileFormat::Pdf, FileFormat::Csv,
                                          FileFormat::Json};

/// The format that a file's extension names. Throws unless it is one of `allowed` and the file's folder
/// exists, so a command can call it before long work.
FileFormat formatToWrite(const QString& path, std::span<const FileFormat> allowed);

} // namespace chargeonce
