#pragma once

#include "models/profile/profile.h"
#include "models/storage/schema.h"

namespace chargeonce {

/// One thing that a profile maps to a column, and the names that shops give it.
template <class Mapping>
struct ColumnRole {
    const char* key; ///< As in the profile.
    const char* label;
    MappedName Mapping::* member;
    bool isRequired;
    QStringList usualNames; ///< Likeliest first, in lower case and without underscores.
};

const std::vector<ColumnRole<OrdersMapping>>& orderRoles();
const std::vector<ColumnRole<WebhooksMapping>>& markerRoles();

/// `mapping` with its table and columns replaced by a guess from their names. A role that no column suits
/// gets an empty name.
OrdersMapping withProposedColumns(OrdersMapping mapping, const QString& name, const Table& table);
WebhooksMapping withProposedColumns(WebhooksMapping mapping, const QString& name, const Table& table);

struct TableProposal {
    QString orders;  ///< Empty if no table has a reference and a status.
    QString markers; ///< Empty if the shop seems to keep none.
};

/// Looks at the columns of a bounded number of `tables`, likeliest names first.
TableProposal proposeTables(Connection& connection, QStringList tables);

} // namespace chargeonce
