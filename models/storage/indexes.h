#pragma once

#include "models/storage/connection.h"

namespace chargeonce {

/// A usable index, or the one behind a primary key or a unique constraint.
struct Index {
    QString name;
    QStringList columns; ///< In order. An expression is an empty name.
    bool isUnique = false;
    /// It covers only some rows. Leaving out those where its first column is NULL does not count.
    bool isPartial = false;
};

/// `quotedTable` is a `Table::quotedName`. Empty for a view, whose indexes are those of other tables.
std::optional<std::vector<Index>> readIndexes(Connection& connection, const QString& quotedTable);

} // namespace chargeonce
