#pragma once

#include "models/items/table_row.h"
#include "models/jobs/workers.h"
#include "models/lookup/verification.h"

namespace chargeonce {

/// Verifies a list of references one after another, so that it can be stopped between any two.
class VerifyBatch : public QObject {
    Q_OBJECT

public:
    struct Entry {
        Reference reference;
        std::optional<Result<Verification>> outcome; ///< Empty until it has been tried.
    };

    VerifyBatch(Workers& workers, QObject* parent) : QObject(parent), m_workers(workers) {}

    void start(const std::vector<Reference>& references);
    /// Asks again about one entry, unless the list is still being worked through.
    void repeat(std::size_t position);
    void stop();

    const std::vector<Entry>& entries() const { return m_entries; }
    std::size_t triedCount() const;
    bool isRunning() const { return m_job.isRunning(); }
    /// "12 agree · 1 differs · 3 not checked".
    QString summary() const;

    static std::vector<TableColumn> columns();
    /// Each row's record is its position in `entries`.
    std::vector<TableRow> rows() const;

signals:
    void changed();

private:
    void verify(std::size_t position, bool goesOn);

    Workers& m_workers;
    std::vector<Entry> m_entries;
    int m_failuresInARow = 0;
    LatestJob m_job;
};

} // namespace chargeonce
