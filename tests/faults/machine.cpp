#include "tests/faults/machine.h"

#include "tests/machine/conditions.h"

#include <QFileInfo>

namespace chargeonce::test {

Machine::Machine() : m_sanitizerOptions(qgetenv("ASAN_OPTIONS")) {
    if (!m_file.open() || !m_file.resize(sizeof(Conditions))) {
        throw std::runtime_error(m_file.errorString().toStdString());
    }
    m_conditions = new (m_file.map(0, sizeof(Conditions))) Conditions();
    qputenv(conditionsVariable, m_file.fileName().toUtf8());
    qputenv("LD_PRELOAD", CHARGEONCE_MACHINE_LIBRARY);
    qputenv("ASAN_OPTIONS", m_sanitizerOptions + ":verify_asan_link_order=0");
}

Machine::~Machine() {
    qunsetenv("LD_PRELOAD");
    qputenv("ASAN_OPTIONS", m_sanitizerOptions);
}

void Machine::setClockLead(Duration lead) {
    m_conditions->clockLeadSeconds = lead / 1s;
}

void Machine::fillDisk(const QString& folder, std::int64_t freeBytes) {
    freeDisk();
    qstrncpy(m_conditions->diskFolder.data(), QFileInfo(folder).canonicalFilePath().toUtf8(),
             m_conditions->diskFolder.size());
    m_conditions->freeBytes = freeBytes;
    m_conditions->isDiskLimited = true;
}

void Machine::freeDisk() {
    m_conditions->isDiskLimited = false;
}

} // namespace chargeonce::test
