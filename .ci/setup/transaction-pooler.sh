# shellcheck shell=bash
# Starts PgBouncer in transaction mode on loopback, in front of the server from postgres.sh.
# PLAINTOOL_TEST_PGBOUNCER is its host and port. Every role and database of the server is behind it.

if ! command -v pgbouncer >/dev/null; then
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends pgbouncer
fi

pooler_home=$(mktemp -d)
pooler_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
echo '"postgres" "throwaway-superuser"' >"$pooler_home/users"
# With a small pool that is used in turn, a client's transactions meet every server process.
cat >"$pooler_home/pgbouncer.ini" <<INI
[databases]
* = host=127.0.0.1 port=${PLAINTOOL_TEST_POSTGRES##*:} auth_user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pooler_port
unix_socket_dir =
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
auth_type = scram-sha-256
auth_file = $pooler_home/users
logfile = $pooler_home/log
pidfile = $pooler_home/pid
INI
chown -R postgres: "$pooler_home"
pgbouncer --daemon --quiet --user postgres "$pooler_home/pgbouncer.ini"
on_exit "kill \"\$(cat $pooler_home/pid)\"; rm -rf $pooler_home"

export PLAINTOOL_TEST_PGBOUNCER="127.0.0.1:$pooler_port"
