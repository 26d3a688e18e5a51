#include "models/core/platform.h"
#include "models/storage/schema.h"

namespace chargeonce {
namespace {

std::optional<Duration> postgresReplicaLag(Connection& connection) {
    // A replica that is connected and has applied all it received is not behind, however old its last change.
    const auto lag = attempt([&] {
        return connection.integer(
            "SELECT CASE WHEN pg_last_wal_receive_lsn() = pg_last_wal_replay_lsn() "
            "AND EXISTS (SELECT 1 FROM pg_stat_wal_receiver) THEN 0 "
            "ELSE (extract(epoch FROM now() - pg_last_xact_replay_timestamp()) * 1000000)::bigint END");
    });
    // An Aurora reader refuses these functions, and a hosted replica may not grant them.
    if (!lag && lag.error().kind() != FailureKind::Invalid) {
        throw Failure(lag.error());
    }
    return lag && *lag ? std::optional(Duration(**lag)) : std::nullopt;
}

ServerState readState(Connection& connection, const char* sql) {
    return connection
        .rows(sql, {}, [](const Row& row) { return ServerState{row.text(0), row.integer(1) != 0}; })
        .at(0);
}

} // namespace

ServerState readServerState(Connection& connection) {
    if (connection.dialect() == Dialect::Sqlite) {
        connection.integer("PRAGMA schema_version");
        return {.login = osUserName()};
    }
    if (connection.dialect() == Dialect::MySql) {
        // An Aurora reader sets only the second. MySQL tells its lag only to logins with a replication
        // privilege.
        return readState(connection, "SELECT CURRENT_USER(), CONCAT(@@global.read_only) NOT IN ('0', 'OFF') "
                                     "OR CONCAT(@@global.innodb_read_only) NOT IN ('0', 'OFF')");
    }
    ServerState state = readState(connection, "SELECT current_user, pg_is_in_recovery()");
    if (state.isReplica) {
        state.replicaLag = postgresReplicaLag(connection);
    }
    return state;
}

QString replicaNote(const ServerState& server) {
    if (!server.isReplica) {
        return {};
    }
    return server.replicaLag ? fill("The database is a replica, %1 behind.", durationText(*server.replicaLag))
                             : "The database is a replica, and does not tell how far behind it is.";
}

} // namespace chargeonce
