#pragma once

#include "models/workspace/workspace.h"

namespace chargeonce {

/// `Connection::insertRows` for a table of ours, whose few column types allow a quicker way.
void insertInto(const Workspace& workspace, const QString& table, const QString& columns,
                const std::vector<Values>& rows, const QString& tail = {}, const RowHandler& onRow = {});

/// Inserts the rows, replacing any with the same `key`. `key` and `columns` are comma-separated.
void upsert(const Workspace& workspace, const QString& table, const QString& key, const QString& columns,
            const std::vector<Values>& rows);

} // namespace chargeonce
