#!/bin/bash
# Starts and stops throwaway PostgreSQL, PgBouncer, MariaDB and Redis servers on free loopback ports.
#
#   packaging/servers.sh start DIR   then `source DIR/env` before running the tests
#   packaging/servers.sh stop DIR    stops them and deletes their data
#
# PostgreSQL does not wait for the disk, unless POSTGRES_FSYNC=on.
# MySQL is started too if MYSQLD names its server program.
set -euo pipefail

PATH="$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1):$PATH:/usr/sbin"
readonly servers=(pgbouncer postgres mariadb mysql redis)

# The servers refuse to run as root.
unprivileged=()
if ((EUID == 0)); then
    unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi

# Below the range that the kernel hands to clients, so that nothing takes the port meanwhile.
free_port() {
    local port
    while port=$(($1 + RANDOM % 2000)); grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do :; done
    echo "$port"
}

launch() {
    local name=$1
    shift
    "${unprivileged[@]}" setsid "$@" >>"$data/$name.log" 2>&1 </dev/null &
    echo $! >"$dir/$name.pid"
}

# A process id may have been reused since; ours are the ones that work in our folder.
is_running() {
    [[ -f $dir/$1.pid && $(readlink "/proc/$(<"$dir/$1.pid")/cwd") == "$data"* ]]
}

await() {
    local name=$1
    shift
    for _ in {1..600}; do
        "$@" &>/dev/null && return
        is_running "$name" || break
        sleep 0.1
    done
    echo "The $name server did not start:" >&2
    tail -20 "$data/$name.log" >&2
    return 1
}

quietly() {
    "$@" &>"$dir/step.log" || {
        cat "$dir/step.log" >&2
        return 1
    }
}

make_certificates() {
    local key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 30)
    quietly openssl req -x509 "${key[@]}" -subj "/CN=Test authority" -keyout ca.key -out ca.pem
    quietly openssl req -x509 "${key[@]}" -subj "/CN=Other authority" -keyout other-ca.key -out other-ca.pem
    quietly openssl req -x509 "${key[@]}" -subj /CN=database -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout server.key -out server.pem
}

write_configuration() {
    echo "$password" >password
    printf '"%s" "%s"\n' owner "$password" reader "$password" >users.txt
    # With few server connections used in turn, state left on one of them soon shows.
    cat >pgbouncer.ini <<EOF
[databases]
* = host=127.0.0.1 port=$postgres_port
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pgbouncer_port
unix_socket_dir =
auth_type = scram-sha-256
auth_file = $data/users.txt
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
max_client_conn = 300
EOF
    cat >mariadb.sql <<EOF
CREATE USER owner@'127.0.0.1' IDENTIFIED BY '$password';
GRANT ALL ON *.* TO owner@'127.0.0.1' WITH GRANT OPTION;
CREATE USER reader@'127.0.0.1' IDENTIFIED BY '$password';
EOF
}

start_postgres() {
    quietly "${unprivileged[@]}" initdb -D postgres -U owner --pwfile=password -A scram-sha-256 -E UTF8 \
        --locale=C.UTF-8 --no-sync
    launch postgres postgres -D postgres -h 127.0.0.1 -p "$postgres_port" -k '' -c fsync="${POSTGRES_FSYNC:-off}" \
        -c max_connections=300 -c ssl=on -c ssl_cert_file="$data/server.pem" -c ssl_key_file="$data/server.key"
    await postgres pg_isready -h 127.0.0.1 -p "$postgres_port"
    PGPASSWORD=$password psql -Xq -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$postgres_port" -U owner postgres \
        <<<"CREATE ROLE reader LOGIN PASSWORD '$password'"
    launch pgbouncer pgbouncer pgbouncer.ini
    await pgbouncer pg_isready -h 127.0.0.1 -p "$pgbouncer_port"
}

start_mariadb() {
    local options=(--no-defaults --datadir="$data/mariadb" --tmpdir="$data" --skip-name-resolve --innodb-log-file-size=32M)
    quietly "${unprivileged[@]}" mariadb-install-db "${options[@]}" --skip-test-db
    launch mariadb mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$mariadb_port" \
        --socket=mariadb.sock --init-file="$data/mariadb.sql" --max-connections=300 \
        --character-set-server=utf8mb4 --innodb-flush-log-at-trx-commit=2 \
        --ssl-cert="$data/server.pem" --ssl-key="$data/server.key"
    MYSQL_PWD=$password await mariadb mariadb --no-defaults -h 127.0.0.1 -P "$mariadb_port" -u owner -e 'SELECT 1'
}

start_mysql() {
    local options=(--no-defaults --datadir="$data/mysql" --tmpdir="$data" --skip-name-resolve)
    quietly "${unprivileged[@]}" "$MYSQLD" "${options[@]}" --initialize-insecure
    launch mysql "$MYSQLD" "${options[@]}" --bind-address=127.0.0.1 --port="$mysql_port" --socket=mysql.sock \
        --init-file="$data/mariadb.sql" --mysqlx=OFF --skip-log-bin --performance-schema=OFF \
        --character-set-server=utf8mb4 --innodb-flush-log-at-trx-commit=2 \
        --ssl-cert="$data/server.pem" --ssl-key="$data/server.key"
    MYSQL_PWD=$password await mysql mariadb --no-defaults --ssl -h 127.0.0.1 -P "$mysql_port" -u owner -e 'SELECT 1'
}

start() {
    if [[ -e $data ]]; then
        echo "$dir already holds servers. Stop them first: $0 stop $dir" >&2
        exit 2
    fi
    mkdir -p "$dir"
    mkdir -m 700 "$data"
    trap stop EXIT
    cd "$data"
    password=$(openssl rand -hex 12)
    postgres_port=$(free_port 20000)
    pgbouncer_port=$(free_port 22000)
    mariadb_port=$(free_port 24000)
    redis_port=$(free_port 26000)
    mysql_port=${MYSQLD:+$(free_port 28000)}
    make_certificates
    write_configuration
    if ((EUID == 0)); then
        chmod o+x "$dir"
        chown -R nobody:nogroup "$data"
    fi

    start_postgres
    start_mariadb
    [[ -z $mysql_port ]] || start_mysql
    launch redis redis-server --bind 127.0.0.1 --port "$redis_port" --appendonly yes --save ''
    await redis redis-cli -p "$redis_port" ping

    umask 077
    printf 'export CHARGEONCE_TEST_%s=%q\n' PASSWORD "$password" POSTGRES_PORT "$postgres_port" \
        PGBOUNCER_PORT "$pgbouncer_port" MARIADB_PORT "$mariadb_port" REDIS_PORT "$redis_port" \
        MYSQL_PORT "$mysql_port" CA "$data/ca.pem" OTHER_CA "$data/other-ca.pem" >"$dir/env"
    trap - EXIT
}

stop() {
    local name
    for name in "${servers[@]}"; do
        if is_running "$name"; then
            # PostgreSQL frees its shared memory on QUIT; the others hold nothing worth saving.
            kill -s "$([[ $name == postgres ]] && echo QUIT || echo KILL)" "$(<"$dir/$name.pid")"
            while is_running "$name"; do sleep 0.05; done
        fi
        rm -f "$dir/$name.pid"
    done
    rm -rf "$data" "$dir/env" "$dir/step.log"
}

if (($# != 2)) || [[ $1 != start && $1 != stop ]]; then
    echo "Usage: $0 start|stop DIR" >&2
    exit 2
fi
dir=$(realpath -m "$2")
data=$dir/chargeonce-test-servers
if [[ $1 == start ]]; then start; else stop; fi
