#!/usr/bin/env bash
# Measures `plaintool check` beside mcp-strict-check and agent-friend. Its argument is a folder of saved tool lists.
set -euo pipefail
cd "$(dirname "$0")/../.."

# PLAINTOOL may name a binary that is built already.
[ -n "${PLAINTOOL:-}" ] || cargo build --release --package plaintool-cli
peers=target/bench-check
if [ ! -x "$peers/bin/agent-friend" ]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet mcp-strict-check==0.1.0 agent-friend==0.209.0
fi
"$peers/bin/python" bench/check/bench.py "${PLAINTOOL:-target/release/plaintool}" "$peers/bin" "${1:-../shared/catalogs}"
