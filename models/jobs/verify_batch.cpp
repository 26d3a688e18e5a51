#include "models/jobs/verify_batch.h"

#include "models/items/standings.h"

namespace chargeonce {
namespace {

// By then it is the source that is failing and not a reference, and the rest would only wait to fail too.
constexpr int mostFailuresInARow = 3;

} // namespace

void VerifyBatch::start(const std::vector<Reference>& references) {
    m_job.abandon();
    m_entries.clear();
    m_failuresInARow = 0;
    for (const Reference& reference : references) {
        m_entries.push_back({reference});
    }
    if (!m_entries.empty()) {
        verify(0, true);
    }
    emit changed();
}

void VerifyBatch::repeat(std::size_t position) {
    if (!isRunning() && position < m_entries.size()) {
        m_entries[position].outcome.reset();
        verify(position, false);
        emit changed();
    }
}

void VerifyBatch::stop() {
    m_job.abandon();
    emit changed();
}

void VerifyBatch::verify(std::size_t position, bool goesOn) {
    m_job = m_workers.run(
        Lane::Network, this,
        [reference = m_entries[position].reference](Session& session) {
            return verifyReference(session, reference);
        },
        [this, position, goesOn](Result<Verification> outcome) {
            m_failuresInARow = outcome ? 0 : m_failuresInARow + 1;
            m_entries[position].outcome = std::move(outcome);
            if (goesOn && position + 1 < m_entries.size() && m_failuresInARow < mostFailuresInARow) {
                verify(position + 1, true);
            }
            emit changed();
        });
}

std::size_t VerifyBatch::triedCount() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(m_entries, [](const Entry& entry) { return entry.outcome.has_value(); }));
}

QString VerifyBatch::summary() const {
    std::map<Agreement, int> counts;
    for (const Entry& entry : m_entries) {
        ++counts[entry.outcome && *entry.outcome ? (*entry.outcome)->agreement : Agreement::NotChecked];
    }
    QStringList parts;
    for (const auto& [agreement, count] : counts) {
        parts.append(fill("%1: %2", labelOf(agreement), count));
    }
    return parts.join(" · ");
}

std::vector<TableColumn> VerifyBatch::columns() {
    return {{"Reference", 0, ColumnStyle::Code}, {"Result", 170}};
}

std::vector<TableRow> VerifyBatch::rows() const {
    std::vector<TableRow> result;
    for (const Entry& entry : m_entries) {
        Standing standing{isRunning() ? "Waiting" : "Not checked", Tone::Neutral};
        if (entry.outcome) {
            standing = *entry.outcome ? standingOf((*entry.outcome)->agreement)
                                      : Standing{"Could not check", Tone::Danger};
        }
        result.push_back({entry.reference.text(), {{entry.reference.text()}, {standing}}, result.size()});
    }
    return result;
}

} // namespace chargeonce
