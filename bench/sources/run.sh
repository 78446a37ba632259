#!/usr/bin/env bash
# Measures plaintool beside DBHub and MCP Toolbox for Databases. Run it as root, on Debian.
# It takes the path of a plaintool binary, or builds one.
set -euo pipefail
plaintool=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."

clean_up=:
on_exit() { clean_up="$1; $clean_up"; }
trap 'eval "$clean_up"' EXIT

if [ -z "$plaintool" ]; then
  cargo build --release --package plaintool-cli
  plaintool=target/release/plaintool
fi
peers=${PEERS:-target/bench-sources}
if [ ! -x "$peers/node_modules/.bin/toolbox" ]; then
  npm install --silent --prefix "$peers" node@22.24.0 @bytebase/dbhub@2.1.0 @toolbox-sdk/server@1.12.0
fi
# shellcheck source=.ci/setup/postgres.sh
source .ci/setup/postgres.sh

python3 -B bench/sources/bench.py "$plaintool" "$peers/node_modules" "$PLAINTOOL_TEST_POSTGRES"
