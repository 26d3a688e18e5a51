#pragma once

#include <QSaveFile>

namespace chargeonce {

/// A file that only its owner can read. Until `commit`, whatever is at its path stays as it was.
class PrivateFile {
public:
    explicit PrivateFile(const QString& path);

    void write(QByteArrayView bytes);
    void commit();

private:
    QSaveFile m_file;
};

[[noreturn]] void failToWrite(const QString& path, const QString& cause);

} // namespace chargeonce
