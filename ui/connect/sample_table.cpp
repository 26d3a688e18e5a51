#include "ui/connect/sample_table.h"

#include "ui/theme/icons.h"

#include <QHeaderView>
#include <QTableWidget>

namespace chargeonce {
namespace {

enum SampleColumn { IdColumn, ReferenceColumn, EmailColumn, AmountColumn, StateColumn, CreatedColumn };
constexpr int rowHeight = 30;

Tone toneOfState(OrderState state) {
    constexpr auto tones = std::to_array({Tone::Info, Tone::Good, Tone::Neutral, Tone::Warning});
    return tones.at(static_cast<std::size_t>(state));
}

QString amountText(const Order& order, const OrdersMapping& mapping) {
    if (mapping.amount.name.isEmpty() || !mapping.amountUnit) {
        return "—";
    }
    return order.total ? toText(*order.total) : "Unreadable";
}

} // namespace

SampleTable::SampleTable() : Card("Recent orders, as they will be read"), m_table(new QTableWidget(0, 6)) {
    m_table->setObjectName("sampleOrders");
    m_table->setAccessibleName("Recent orders");
    m_table->setHorizontalHeaderLabels({"Order", "Reference", "Customer", "Amount", "State", "Created"});
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_table->horizontalHeaderItem(AmountColumn)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(rowHeight);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setStyleSheet(fill("QTableView::item { padding: 0 %1px; }", theme::gap + 1));
    m_table->setTabKeyNavigation(false);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    body()->addWidget(m_table);
    body()->addWidget(m_note);
}

void SampleTable::clear() {
    m_table->setRowCount(0);
    m_table->hide();
    m_note->showMessage(Tone::Neutral, {}, "Reading the shop…");
}

void SampleTable::showSample(const Result<OrderSample>& sample, const Profile& profile) {
    clear();
    if (!sample) {
        m_note->showFailure("The orders could not be read", sample.error());
        return;
    }
    for (const Order& order : sample->orders) {
        const QStringList cells{order.id.text(),
                                order.reference.text(),
                                order.email.isEmpty() ? "—" : order.email.text(),
                                amountText(order, profile.orders),
                                labelOf(order.state),
                                order.createdAt ? localText(*order.createdAt, profile.timezone) : "—"};
        const int row = m_table->rowCount();
        m_table->insertRow(row);
        for (int column = IdColumn; column <= CreatedColumn; ++column) {
            m_table->setItem(row, column, new QTableWidgetItem(cells[column]));
            m_table->item(row, column)->setToolTip(plainToolTip(cells[column]));
        }
        m_table->item(row, AmountColumn)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        m_table->item(row, StateColumn)->setIcon(theme::icon(toneOfState(order.state)));
    }
    m_table->setHidden(sample->orders.empty());
    m_table->setFixedHeight(m_table->horizontalHeader()->sizeHint().height() +
                            m_table->rowCount() * rowHeight);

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
