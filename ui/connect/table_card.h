#pragma once

#include "models/connect/mapping_proposal.h"
#include "ui/connect/form_parts.h"

class QGridLayout;

namespace chargeonce {

/// Chooses a table, and one of its columns for each role. Its choices are named "<section>.<key>".
class TableCard : public Card {
public:
    /// `noTable` is the entry for having none; empty if a table is required.
    TableCard(const QString& title, QString section, QString noTable, int gridColumns);

    template <class Mapping>
    void addRoles(const std::vector<ColumnRole<Mapping>>& roles) {
        for (const auto& role : roles) {
            addRole(role.key, role.label, role.isRequired);
        }
    }
    /// Selects the columns that `mapping` names, where `table` has them.
    template <class Mapping>
    void showColumns(const Table& table, const Mapping& mapping,
                     const std::vector<ColumnRole<Mapping>>& roles) {
        for (const auto& role : roles) {
            showColumn(role.key, table, (mapping.*role.member).name);
        }
    }
    template <class Mapping>
    Mapping applied(Mapping mapping, const std::vector<ColumnRole<Mapping>>& roles) const {
        mapping.table = {table(), true};
        for (const auto& role : roles) {
            mapping.*role.member = {m_columns.at(role.key)->currentData().toString(), true};
        }
        return mapping;
    }

    /// Fills the list without a signal.
    void showTables(const QStringList& tables, const QString& chosen);
    void clearColumns();
    QString table() const { return m_table->currentData().toString(); }
    QComboBox* tableChoice() const { return m_table; }

private:
    void addRole(const QString& key, const QString& label, bool isRequired);
    void showColumn(const QString& key, const Table& table, const QString& chosen);

    QString m_section;
    QString m_noTable;
    int m_gridColumns;
    QComboBox* m_table;
    QGridLayout* m_grid;
    std::map<QString, QComboBox*> m_columns;
};

} // namespace chargeonce
