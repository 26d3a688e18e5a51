#pragma once

#include "models/storage/connection.h"

namespace chargeonce {

enum class ColumnType { Integer, Decimal, Text, Uuid, Boolean, Timestamp, ZonedTimestamp, Json, Other };

struct Column {
    QString name;
    ColumnType type = ColumnType::Other;
    QString declaredType;
    bool needsValue = false; ///< NOT NULL with no default.
};

struct Table {
    QString quotedName; ///< Ready for a statement.
    std::vector<Column> columns;

    /// An exact match, else one that differs only in case.
    const Column* column(const QString& name) const;
};

/// The tables and views that the login can see, named as a profile names them.
QStringList listTables(Connection& connection);
/// `name` may be schema-qualified, in mixed case or quoted. Empty if there is no such table or view.
std::optional<Table> describeTable(Connection& connection, const QString& name);

struct ServerState {
    QString login;
    bool isReplica = false;
    std::optional<Duration> replicaLag; ///< Empty where the server does not tell.
};

ServerState readServerState(Connection& connection);
/// A sentence about the replica's lag; empty on a primary.
QString replicaNote(const ServerState& server);

} // namespace chargeonce
