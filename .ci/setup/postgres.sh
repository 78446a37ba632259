# shellcheck shell=bash
# Starts a throwaway PostgreSQL on loopback, with TLS from a throwaway authority.
# PLAINTOOL_TEST_POSTGRES is its superuser's URL; PLAINTOOL_TEST_POSTGRES_TLS holds the certificates.

postgres_bin=/usr/lib/postgresql/15/bin
if [ ! -x "$postgres_bin/initdb" ]; then
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet postgresql-15 openssl
fi
export PATH="$postgres_bin:$PATH"

# PostgreSQL refuses to run as root, so it gets a folder that its own user can reach.
postgres_home=$(mktemp -d)
postgres_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
(
  set -e
  cd "$postgres_home"
  key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
  openssl req -x509 "${key[@]}" -subj /CN=authority -keyout authority.key -out authority.crt 2>/dev/null
  for name in localhost by_certificate; do
    openssl req -x509 "${key[@]}" -subj "/CN=$name" -CA authority.crt -CAkey authority.key \
      -addext basicConstraints=CA:FALSE -addext "subjectAltName=DNS:$name" \
      -keyout "$name.key" -out "$name.crt" 2>/dev/null
  done
  echo throwaway-superuser >password
  chown -R postgres: .
  runuser -u postgres -- initdb --pgdata data --pwfile password --encoding UTF8 --locale C.UTF-8 \
    --auth scram-sha-256 --no-sync >/dev/null
  cat >data/pg_hba.conf <<HBA
hostssl all by_certificate 127.0.0.1/32 cert
host    all by_md5         127.0.0.1/32 md5
host    all by_password    127.0.0.1/32 password
host    all all            127.0.0.1/32 scram-sha-256
local   all all                         scram-sha-256
HBA
  cat >>data/postgresql.conf <<CONF
listen_addresses = '127.0.0.1'
port = $postgres_port
unix_socket_directories = '$postgres_home'
fsync = off
ssl = on
ssl_ca_file = '$postgres_home/authority.crt'
ssl_cert_file = '$postgres_home/localhost.crt'
ssl_key_file = '$postgres_home/localhost.key'
CONF
  runuser -u postgres -- pg_ctl start --pgdata data --log log --wait --silent
)
on_exit "(cd / && runuser -u postgres -- $postgres_bin/pg_ctl stop --pgdata $postgres_home/data --mode immediate --silent); rm -rf $postgres_home"

export PLAINTOOL_TEST_POSTGRES="postgres://postgres:throwaway-superuser@127.0.0.1:$postgres_port"
export PLAINTOOL_TEST_POSTGRES_TLS="$postgres_home"
