#include "ui/connect/columns_step.h"

#include "ui/widgets/state_view.h"

#include <QProgressBar>

namespace chargeonce {

ColumnsStep::ColumnsStep(ConnectDraft& draft)
    : ConnectStep(
          draft, 1040, "Is this where the shop keeps them?",
          "These were proposed from the schema. Only an id, a reference and a status are required; what "
          "needs a missing column is reported as not checked."),
      m_storedZone(makeZoneChoice("Times stored without a zone are in", "orders.stored_timezone",
                                  profile().orders.storedTimezone)),
      m_progress(makeProgressBar("Reading the schema")) {
    m_orders->addRoles(orderRoles());
    m_orders->body()->addStretch();
    m_markers->addRoles(markerRoles());
    m_markers->body()->addWidget(
        makeParagraph("With this table, an alert can tell a webhook that never arrived "
                      "from one that was recorded and then dropped.",
                      TextStyle::Caption));
    m_markers->body()->addStretch();

    QHBoxLayout* cards = makeRow(nullptr, theme::padding);
    body()->addLayout(cards);
    cards->addWidget(m_orders, 3);
    cards->addWidget(m_markers, 2);
    QHBoxLayout* zone = makeRow(nullptr, theme::wideGap);
    body()->addLayout(zone);
    zone->addWidget(makeLabel(m_storedZone->accessibleName(), TextStyle::Muted));
    zone->addWidget(m_storedZone);
    zone->addStretch();
    body()->addWidget(m_progress);
    m_progress->setObjectName("columnsProgress");

    connect(m_orders->tableChoice(), &QComboBox::currentIndexChanged, this, [this] {
        problem()->hide();
        loadColumns(m_orders, m_ordersJob, profile().orders, orderRoles(), Columns::Proposed);
    });
    connect(m_markers->tableChoice(), &QComboBox::currentIndexChanged, this, [this] {
        problem()->hide();
        loadColumns(m_markers, m_markersJob, profile().webhooks, markerRoles(), Columns::Proposed);
    });
}

void ColumnsStep::enter() {
    problem()->hide();
    m_orders->tableChoice()->setFocus();
    if (draft().hasColumns) {
        const MappedName& markers = profile().webhooks.table;
        const bool hasMarkers =
            markers.isExplicit || draft().tables.contains(markers.name, Qt::CaseInsensitive);
        showTables({profile().orders.table.name, hasMarkers ? markers.name : QString()},
                   Columns::FromProfile);
        return;
    }
    const auto propose = [tables = draft().tables](ShopProbe& shop) { return shop.proposeTables(tables); };
    m_proposalJob = probe(propose, [this](const Result<TableProposal>& proposal) {
        showTables(proposal.value_or(TableProposal()), Columns::Proposed);
        if (!proposal) {
            problem()->showFailure("The schema could not be read", proposal.error());
        } else if (proposal->orders.isEmpty()) {
            problem()->showMessage(
                Tone::Warning, "No table looks like orders",
                "Choose the one that holds Paystack references. If they are kept in meta rows "
                "or JSON, create a view that has them as a column.");
        }
    });
    showTables({}, Columns::Proposed);
}

void ColumnsStep::leave() {
    m_proposalJob.abandon();
    m_ordersJob.abandon();
    m_markersJob.abandon();
}

void ColumnsStep::showTables(const TableProposal& tables, Columns columns) {
    m_orders->showTables(draft().tables, tables.orders);
    m_markers->showTables(draft().tables, tables.markers);
    loadColumns(m_orders, m_ordersJob, profile().orders, orderRoles(), columns);
    loadColumns(m_markers, m_markersJob, profile().webhooks, markerRoles(), columns);
}

template <class Mapping>
void ColumnsStep::loadColumns(TableCard* card, LatestJob& job, const Mapping& mapping,
                              const std::vector<ColumnRole<Mapping>>& roles, Columns columns) {
    card->clearColumns();
    job.abandon();
    if (const QString name = card->table(); !name.isEmpty()) {
        const auto show = [=, this, &roles](const Result<Table>& table) {
            if (table) {
                const bool isProposed = columns == Columns::Proposed;
                card->showColumns(*table, isProposed ? withProposedColumns(mapping, name, *table) : mapping,
                                  roles);
            } else {
                problem()->showFailure("The table could not be read", table.error());
            }
            showProgress();
        };
        job = probe([name](ShopProbe& shop) { return shop.describe(name); }, show);
    }
    showProgress();
}

bool ColumnsStep::isLoading() const {
    return m_proposalJob.isRunning() || m_ordersJob.isRunning() || m_markersJob.isRunning();
}

void ColumnsStep::showProgress() {
    m_progress->setVisible(isLoading());
}

void ColumnsStep::submit() {
    if (isLoading()) {
        return;
    }
    OrdersMapping orders = m_orders->applied(profile().orders, orderRoles());
    orders.storedTimezone = zoneIn(m_storedZone);
    const WebhooksMapping markers = m_markers->applied(profile().webhooks, markerRoles());
    QStringList missing;
    for (const auto& role : orderRoles()) {
        if (role.isRequired && (orders.*role.member).name.isEmpty()) {
            missing.append(role.label);
        }
    }
    if (!missing.isEmpty()) {
        refuse("Orders cannot be read yet", orders.table.name.isEmpty()
                                                ? "Choose their table."
                                                : fill("Choose a column for: %1.", missing.join(", ")));
        return;
    }
    if (!markers.table.name.isEmpty() && markers.eventId.name.isEmpty() && markers.reference.name.isEmpty()) {
        refuse("Webhooks cannot be matched to charges yet",
               "Choose their event id or their Paystack reference, or say that the shop keeps none.");
        return;
    }
    profile().orders = orders;
    profile().webhooks = markers.table.name.isEmpty()
                             ? WebhooksMapping{.table = markers.table, .endpoint = markers.endpoint}
                             : markers;
    draft().hasColumns = true;
    emit completed();
}

} // namespace chargeonce
