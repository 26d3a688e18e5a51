#include "ui/connect/sample_table.h"

#include "models/items/standings.h"

#include <QHeaderView>

namespace chargeonce {
namespace {

constexpr int rowHeight = 30;

std::vector<TableColumn> sampleColumns() {
    using enum ColumnStyle;
    return {{"Order", 0, Code}, {"Reference", 0, Code},  {"Customer", 230},
            {"State", 160},     {"Amount", 140, Figure}, {"Created", 130, Muted}};
}

CellValue amountOf(const Order& order, const OrdersMapping& mapping) {
    if (mapping.amount.name.isEmpty() || !mapping.amountUnit) {
        return {};
    }
    return order.total ? CellValue(*order.total) : Standing{"Unreadable", Tone::Danger};
}

} // namespace

SampleTable::SampleTable(const QTimeZone& zone)
    : Card("Recent orders, as they will be read"), m_model(new KeyedTableModel(sampleColumns(), zone, this)),
      m_table(new RecordTable(*m_model, "sampleOrders", rowHeight)) {
    m_table->setAccessibleName("Recent orders");
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    body()->addWidget(m_table);
    body()->addWidget(m_note);
}

void SampleTable::clear() {
    m_table->hide();
    m_note->showMessage(Tone::Neutral, {}, "Reading the shop…");
}

void SampleTable::showSample(const Result<OrderSample>& sample, const OrdersMapping& mapping) {
    m_table->setHidden(!sample || sample->orders.empty());
    if (!sample) {
        m_note->showFailure("The orders could not be read", sample.error());
        return;
    }
    std::vector<TableRow> rows;
    for (const Order& order : sample->orders) {
        rows.push_back({toText(rows.size()),
                        {{order.id.text()},
                         {order.reference.text()},
                         {order.email.text()},
                         {standingOf(order.state)},
                         {amountOf(order, mapping)},
                         {orBlank(order.createdAt)}}});
    }
    m_model->setRows(std::move(rows));
    m_table->clearSelection();
    m_table->setFixedHeight(m_table->horizontalHeader()->sizeHint().height() +
                            m_model->rowCount() * rowHeight);

    if (sample->orders.empty()) {
        m_note->showMessage(Tone::Warning, "No order has a Paystack reference yet",
                            "If some should, go back and check that column.");
    } else if (!sample->blindSpots.isEmpty()) {
        m_note->showMessage(Tone::Info, "Will not be checked", sample->blindSpots.join('\n'));
    } else {
        m_note->hide();
    }
}

} // namespace chargeonce
