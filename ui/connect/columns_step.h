#pragma once

#include "ui/connect/connect_step.h"
#include "ui/connect/table_card.h"

class QProgressBar;

namespace chargeonce {

/// Proposes the orders table, the webhooks table and their columns, for the person to correct.
class ColumnsStep : public ConnectStep {
public:
    explicit ColumnsStep(ConnectDraft& draft);

    void enter() override;
    void submit() override;
    void leave() override;

private:
    enum class Columns { Proposed, FromProfile };

    void showTables(const TableProposal& tables, Columns columns);
    template <class Mapping>
    void loadColumns(TableCard* card, LatestJob& job, const Mapping& mapping,
                     const std::vector<ColumnRole<Mapping>>& roles, Columns columns);
    void showProgress();
    bool isLoading() const;

    TableCard* m_orders = new TableCard("Orders", "orders", {}, 3);
    TableCard* m_markers = new TableCard("Processed webhooks", "webhooks", "The shop keeps none", 2);
    QComboBox* m_storedZone;
    QProgressBar* m_progress;
    LatestJob m_proposalJob;
    LatestJob m_ordersJob;
    LatestJob m_markersJob;
};

} // namespace chargeonce
