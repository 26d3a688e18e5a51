#pragma once

#include <QStringList>

#include <span>

namespace chargeonce {

/// How the rows of one table join another workspace, where no sync could bring them back.
struct HistoryTable {
    QString name;
    QStringList key; ///< The columns that say which row it is, in any workspace.
    /// Where both have the row: an SQL condition under which `excluded`, the one that comes, replaces `held`.
    QString replacesIf;
    bool hasChildren = false; ///< Other rows name this one by its id, which is each workspace's own.
    QString parent;           ///< The table whose id `parentColumn` holds.
    QString parentColumn;
    QString only = "1 = 1";      ///< Which of its rows this entry is about.
    bool followsDeletes = false; ///< A row that the source deletes after a merge goes from the target too.
};

/// In the order they are merged.
std::span<const HistoryTable> historyTables();

} // namespace chargeonce
