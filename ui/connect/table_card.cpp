#include "ui/connect/table_card.h"

#include <QGridLayout>

namespace chargeonce {

TableCard::TableCard(const QString& title, QString section, QString noTable, int gridColumns)
    : Card(title), m_section(std::move(section)), m_noTable(std::move(noTable)), m_gridColumns(gridColumns),
      m_table(makeFormChoice("Table or view", m_section + ".table")), m_grid(new QGridLayout) {
    m_table->setPlaceholderText("Choose a table");
    body()->addWidget(labelled(m_table));
    body()->addWidget(makeDivider());
    m_grid->setSpacing(theme::wideGap);
    body()->addLayout(m_grid);
}

void TableCard::addRole(const QString& key, const QString& label, bool isRequired) {
    QComboBox* choice = makeFormChoice(label, fill("%1.%2", m_section, key));
    choice->setPlaceholderText(isRequired ? "Choose a column" : "");
    const int position = static_cast<int>(m_columns.size());
    m_grid->addWidget(labelled(choice), position / m_gridColumns, position % m_gridColumns);
    m_grid->setColumnStretch(position % m_gridColumns, 1);
    m_columns[key] = choice;
}

void TableCard::showTables(const QStringList& tables, const QString& chosen) {
    const QSignalBlocker silence(m_table);
    m_table->clear();
    if (!m_noTable.isEmpty()) {
        m_table->addItem(m_noTable, QString());
    }
    for (const QString& table : tables) {
        m_table->addItem(table, table);
    }
    // A profile may spell a table its own way, with a schema or quotes.
    if (!chosen.isEmpty() && !tables.contains(chosen)) {
        m_table->addItem(chosen, chosen);
    }
    m_table->setCurrentIndex(m_table->findData(chosen));
}

void TableCard::clearColumns() {
    for (const auto& [key, choice] : m_columns) {
        choice->clear();
        choice->parentWidget()->setEnabled(false);
    }
}

void TableCard::showColumn(const QString& key, const Table& table, const QString& chosen) {
    QComboBox* choice = m_columns.at(key);
    choice->clear();
    if (choice->placeholderText().isEmpty()) {
        choice->addItem("None", QString());
    }
    for (const Column& column : table.columns) {
        choice->addItem(column.name, column.name);
    }
    const Column* column = table.column(chosen);
    choice->setCurrentIndex(choice->findData(column != nullptr ? column->name : QString()));
    choice->parentWidget()->setEnabled(true);
}

} // namespace chargeonce
