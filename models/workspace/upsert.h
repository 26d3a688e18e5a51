#pragma once

#include "models/workspace/workspace.h"

namespace chargeonce {

/// Inserts the rows, replacing any with the same `key`. `key` and `columns` are comma-separated.
inline void upsert(const Workspace& workspace, const QString& table, const QString& key,
                   const QString& columns, const std::vector<Values>& rows) {
    QStringList assignments;
    for (const QString& column : columns.split(", ")) {
        if (!key.split(", ").contains(column)) {
            assignments.append(fill("%1 = excluded.%1", column));
        }
    }
    workspace.connection().insertRows(workspace.sql(fill("INSERT INTO @%1 (%2)", table, columns)), rows,
                                      fill("ON CONFLICT (%1) DO UPDATE SET %2", key, assignments.join(", ")));
}

} // namespace chargeonce
