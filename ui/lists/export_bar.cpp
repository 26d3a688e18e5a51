#include "ui/lists/export_bar.h"

#include "models/files/table_export.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/widgets/controls.h"

#include <QFileInfo>

namespace chargeonce {
namespace {

/// Takes what it needs now, since the model belongs to the GUI thread.
std::function<std::int64_t(JobContext&)> exportOf(const KeyedTableModel& model, const TableExport& target) {
    if (const auto* paged = qobject_cast<const PagedTableModel*>(&model);
        paged != nullptr && paged->reader()) {
        return [target, setup = paged->setup(), reader = paged->reader()](JobContext& context) {
            Session session(setup);
            session.cancellation().follow(context.cancellation.token());
            return exportList(session, target, reader, context.progress);
        };
    }
    std::vector<TableRow> rows;
    rows.reserve(model.rowCount());
    for (int row = 0; row < model.rowCount(); ++row) {
        rows.push_back({.cells = model.rowAt(row).cells});
    }
    return [target, rows](JobContext& context) { return exportRows(target, rows, context.cancellation); };
}

} // namespace

ExportBar::ExportBar(const KeyedTableModel& model, QWidget* parent)
    : Banner("exportBar"), m_model(model), m_cancel(makeButton("Cancel", "cancelExport")),
      m_dismiss(makeButton("Close", "dismissExport", ButtonKind::Quiet)) {
    setParent(parent);
    hide();
    makeEdgeToEdge();
    addButton(m_cancel);
    addButton(m_dismiss);
    connect(m_cancel, &QPushButton::clicked, this, [this] { m_job.cancel(); });
    connect(m_dismiss, &QPushButton::clicked, this, &QWidget::hide);
}

void ExportBar::chooseFile(const QString& title) {
    if (m_job.isRunning()) {
        m_cancel->setFocus();
        return;
    }
    const QString today = toDateTime(currentTime(), m_model.zone()).date().toString(Qt::ISODate);
    askWhereToSave(this, "Export " + title.toLower(),
                   fill("%1-%2", title.toLower().replace(u' ', u'-'), today), tableFormats,
                   [this, title](const QString& path) { start(path, title); });
}

void ExportBar::hideIfEnded() {
    if (!m_job.isRunning()) {
        hide();
    }
}

void ExportBar::start(const QString& path, const QString& title) {
    if (!m_pool) {
        m_pool = std::make_unique<JobPool>();
    }
    const QString underWay = "Exporting to " + QFileInfo(path).fileName();
    m_job = m_pool->run(
        this, exportOf(m_model, {path, title, m_model.columns(), m_model.zone()}),
        [this, path](const Result<std::int64_t>& rows) {
            m_job.abandon();
            if (rows) {
                report(Tone::Good, "Exported " + counted(*rows, "row"), path);
            } else if (rows.error().kind() == FailureKind::Cancelled) {
                report(Tone::Neutral, "Export cancelled", "Nothing was written.");
            } else {
                report(Tone::Danger, "Could not export", rows.error().message());
            }
        },
        [this, underWay](const QString& activity) { report(Tone::Info, underWay, activity); });
    report(Tone::Info, underWay, "Reading the list");
}

void ExportBar::report(Tone tone, const QString& title, const QString& detail) {
    m_cancel->setVisible(m_job.isRunning());
    m_dismiss->setVisible(!m_job.isRunning());
    showMessage(tone, title, detail);
    emit changed();
}

} // namespace chargeonce
