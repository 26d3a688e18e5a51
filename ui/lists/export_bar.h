#pragma once

#include "models/items/keyed_table_model.h"
#include "models/jobs/job_pool.h"
#include "ui/widgets/banner.h"

class QPushButton;

namespace chargeonce {

/// Exports a list, and says how far that is and how it ended. It stays hidden until then.
class ExportBar : public Banner {
    Q_OBJECT

public:
    ExportBar(const KeyedTableModel& model, QWidget* parent);

    /// Asks for a file, then writes the whole list as it is filtered now. `title` is "Orders".
    void chooseFile(const QString& title);
    /// For when the list becomes another, which the last export's outcome is not about.
    void hideIfEnded();

signals:
    void changed();

private:
    void start(const QString& path, const QString& title);
    void report(Tone tone, const QString& title, const QString& detail);

    const KeyedTableModel& m_model;
    QPushButton* m_cancel;
    QPushButton* m_dismiss;
    /// A thread of its own, so that a long export holds up no list or lookup.
    std::unique_ptr<JobPool> m_pool;
    LatestJob m_job;
};

} // namespace chargeonce
